#pragma once

#include <span>
#include <vector>

// Machine is the positive class. An undefined metric is NaN.
namespace detect::stats {

struct Confusion {
  double true_positives = 0;
  double false_positives = 0;
  double true_negatives = 0;
  double false_negatives = 0;

  void add(bool machine, bool flagged);
  double accuracy() const;
  double precision() const;
  double recall() const;
  double f1() const;
  double false_positive_rate() const;
};

struct Scored {
  double score;
  bool machine;
};

// The ROC curve, with one point for each distinct score.
class Roc {
 public:
  explicit Roc(std::vector<Scored> scored);

  // The mean true-positive rate over false-positive rates up to `max_fpr`: AUROC, by default.
  double area(double max_fpr = 1) const;
  // The best true-positive rate among the thresholds whose false-positive rate is at most `fpr`.
  double tpr_at(double fpr) const;

 private:
  struct Point {
    double humans;
    double machines;
  };

  bool defined() const { return points_.back().humans > 0 && points_.back().machines > 0; }

  std::vector<Point> points_;  // How many lie at or above each score, from the highest down.
};

}  // namespace detect::stats
