#pragma once

#include "detect/nn/types.hpp"
#include "detect/text/prose.hpp"
#include "detect/text/tokenizer.hpp"

// What the detectors that run a network share.
namespace detect::detectors {

// The fewest windows of at most `size` tokens that cover `tokens`, of even length.
// Each after the first also repeats the `overlap` tokens before it.
std::vector<std::span<const text::Token>> cut_windows(std::span<const text::Token> tokens, size_t size,
                                                      size_t overlap = 0);

// For a language model, which must see a token before each that it judges.
struct CausalWindows {
  std::vector<nn::Sequence> sequences;
  std::vector<size_t> owners;  // The passage of each.
};
CausalWindows causal_windows(const text::Tokenizer& tokenizer, std::span<const text::Passage> passages,
                             size_t max_tokens);

// A fixed sequence of ordinary text, for nn's loaders.
nn::Sequence warm_up_tokens(const text::Tokenizer& tokenizer);

}  // namespace detect::detectors
