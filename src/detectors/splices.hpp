#pragma once

#include <map>

#include "detect/corpus/sampling.hpp"

namespace detect::detectors {

// Makes texts that change their writer part of the way through.
class Splicer {
 public:
  explicit Splicer(std::span<const corpus::Example> examples);

  // Two or three parts, about as long in all as the sample; or the sample alone, if it is short.
  std::vector<corpus::Sample> splice(const corpus::Sample& sample, Random& random) const;

 private:
  const corpus::Example* partner(const corpus::Example* example, bool machine, Random& random) const;

  std::map<std::pair<std::string, bool>, std::vector<const corpus::Example*>> by_kin_;
};

}  // namespace detect::detectors
