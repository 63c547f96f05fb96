#pragma once

#include <cmath>

#include "detect/base/json.hpp"

namespace detect::stats {

inline double sigmoid(double logit) { return 1 / (1 + std::exp(-logit)); }

// Platt's map from a score to the log-odds of machine, for equal priors. The slope is positive.
struct Calibration {
  double slope = 1;
  double intercept = 0;

  double logit(double score) const { return slope * score + intercept; }
  double probability(double score) const { return sigmoid(logit(score)); }
  double even_score() const { return -intercept / slope; }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calibration, slope, intercept)

}  // namespace detect::stats
