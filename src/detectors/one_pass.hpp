#pragma once

#include <span>
#include <string>

#include "detect/nn/types.hpp"

namespace detect::detectors {

// A zero-shot statistic of one pass of a language model. Higher is more machine-like.
struct OnePassStatistic {
  std::string name;
  double (*of)(std::span<const nn::TokenStatistics> tokens);
};

const OnePassStatistic& find_statistic(const std::string& name);  // Throws UsageError.

}  // namespace detect::detectors
