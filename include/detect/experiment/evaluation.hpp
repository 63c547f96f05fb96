#pragma once

#include <map>

#include "detect/experiment/score_row.hpp"
#include "detect/stats/metrics.hpp"

namespace detect::experiment {

// Tallies score rows against labels, overall and by tag.
class Evaluation {
 public:
  // A document is flagged by its verdict, or lacking one by a probability above one half. With a
  // `threshold`, it is flagged by a probability (or lacking one, a score) above that.
  Evaluation(std::vector<std::string> tags, std::optional<double> threshold)
      : tags_(std::move(tags)), threshold_(threshold) {}

  void add(const corpus::Document& document, const ScoreRow* row);  // Null if it has no row.

  size_t scored() const { return overall_.scored.size() + overall_.mixed; }
  Json results() const;  // See docs/evaluation.md.

 private:
  struct Slice {
    size_t documents = 0;
    std::map<std::string, size_t> unscored;  // By status.
    std::vector<stats::Scored> scored;
    stats::Confusion confusion;
    size_t mixed = 0;
    size_t mixed_flagged = 0;
    bool undecided = false;  // Some row gave no way to flag it.

    Json results() const;
  };

  void add_to(Slice& slice, const corpus::Document& document, const ScoreRow* row) const;
  std::optional<bool> flagged(const ScoreRow& row) const;

  std::vector<std::string> tags_;
  std::optional<double> threshold_;
  Slice overall_;
  std::map<std::string, std::map<std::string, Slice>> by_tag_;
};

}  // namespace detect::experiment
