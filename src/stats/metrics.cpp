#include "detect/stats/metrics.hpp"

#include <algorithm>
#include <cmath>

namespace detect::stats {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : NAN; }

}  // namespace

void Confusion::add(bool machine, bool flagged) {
  ++(machine ? (flagged ? true_positives : false_negatives) : (flagged ? false_positives : true_negatives));
}

double Confusion::accuracy() const {
  const double right = true_positives + true_negatives;
  return ratio(right, right + false_positives + false_negatives);
}

double Confusion::precision() const { return ratio(true_positives, true_positives + false_positives); }
double Confusion::recall() const { return ratio(true_positives, true_positives + false_negatives); }
double Confusion::false_positive_rate() const {
  return ratio(false_positives, false_positives + true_negatives);
}

double Confusion::f1() const {
  return ratio(2 * true_positives, 2 * true_positives + false_positives + false_negatives);
}

Roc::Roc(std::vector<Scored> scored) : points_{{0, 0}} {
  std::ranges::sort(scored, std::greater{}, &Scored::score);
  for (size_t i = 0; i < scored.size(); ++i) {
    if (i == 0 || scored[i].score != scored[i - 1].score) points_.push_back(points_.back());
    ++(scored[i].machine ? points_.back().machines : points_.back().humans);
  }
}

double Roc::area(double max_fpr) const {
  if (!defined()) return NAN;
  const double limit = max_fpr * points_.back().humans;
  double sum = 0;
  for (size_t i = 1; i < points_.size() && points_[i - 1].humans < limit; ++i) {
    const Point from = points_[i - 1];
    const Point to = points_[i];
    if (to.humans == from.humans) continue;
    const double width = std::min(to.humans, limit) - from.humans;
    sum += width * std::lerp(from.machines, to.machines, width / (to.humans - from.humans) / 2);
  }
  return sum / limit / points_.back().machines;
}

double Roc::tpr_at(double fpr) const {
  if (!defined()) return NAN;
  const auto within = [&](const Point& point) { return point.humans / points_.back().humans <= fpr; };
  return std::prev(std::ranges::partition_point(points_, within))->machines / points_.back().machines;
}

}  // namespace detect::stats
