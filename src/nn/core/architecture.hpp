#pragma once

#include <cstdint>
#include <string>

namespace detect::nn {

enum class Activation { none, gelu, gelu_tanh };

// What a model's config.json says.
struct Architecture {
  std::string family;  // bert, roberta or gpt2
  int64_t vocabulary = 0;
  int64_t width = 0;
  int64_t layers = 0;
  int64_t heads = 0;
  int64_t inner_width = 0;
  int64_t positions = 0;
  int64_t first_position = 0;  // RoBERTa counts from its padding id plus one.
  int64_t token_types = 0;
  int64_t labels = 1;
  double epsilon = 1e-5;
  Activation activation = Activation::gelu;

  int64_t max_tokens() const { return positions - first_position; }
};

}  // namespace detect::nn
