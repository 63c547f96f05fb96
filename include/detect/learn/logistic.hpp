#pragma once

#include <span>
#include <vector>

#include "detect/stats/calibration.hpp"
#include "detect/stats/metrics.hpp"

namespace detect::learn {

using Rows = std::vector<std::vector<double>>;

struct LinearModel {
  std::vector<double> weights;
  double intercept = 0;

  double operator()(std::span<const double> features) const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinearModel, weights, intercept)

// Logistic regression with the classes weighted equally. Platt's softened targets keep the weights finite
// when the classes separate. Needs both classes. The mean loss gains half of `ridge` times the squared
// weights, each in units of its feature's deviation.
LinearModel fit_logistic(const Rows& rows, const std::vector<bool>& machine, double ridge = 0);
LinearModel fit_logistic(const Rows& rows, const std::vector<bool>& machine,
                         std::vector<double> ridges);  // One a feature.

// Platt scaling. Scores that run the wrong way get a slope next to zero, and so a probability of one half.
stats::Calibration fit_platt(std::span<const stats::Scored> scored);

LinearModel fit_least_squares(const Rows& rows, std::span<const double> targets);

}  // namespace detect::learn
