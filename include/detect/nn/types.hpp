#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace detect::nn {

using Sequence = std::vector<int32_t>;

// Where and how networks run.
struct Runtime {
  std::string device = "auto";     // auto, cpu, cuda or cuda:N
  std::string precision = "auto";  // auto, fp32, bf16 or int8
};

// What a language model made of one token, given those before it.
struct TokenStatistics {
  float log_probability;
  float rank;  // 1 for the likeliest token.
  float mean;  // Of the log-probability, over the whole vocabulary: the entropy, negated.
  float variance;
};

}  // namespace detect::nn
