#include "detectors/windows.hpp"

namespace detect::detectors {

std::vector<std::span<const text::Token>> cut_windows(std::span<const text::Token> tokens, size_t size,
                                                      size_t overlap) {
  if (tokens.size() <= size) return {tokens};
  const size_t fresh = tokens.size() - overlap;
  const size_t count = (fresh + size - overlap - 1) / (size - overlap);
  std::vector<std::span<const text::Token>> windows;
  for (size_t i = 0; i < count; ++i) {
    const size_t begin = fresh * i / count;
    windows.push_back(tokens.subspan(begin, fresh * (i + 1) / count + overlap - begin));
  }
  return windows;
}

// Model-written, in mixed styles. Changing it moves every int8 score a little.
nn::Sequence warm_up_tokens(const text::Tokenizer& tokenizer) {
  return tokenizer.frame(tokenizer.encode(
      "The council met on 12 March 1987 to discuss the new bridge, but nobody could agree about its cost. "
      "\"I don't think we should wait,\" said the mayor; she had already asked twice. However, recent "
      "studies "
      "(see Table 3) suggest that nitrogen uptake declines by 40% when soil temperatures exceed the optimal "
      "range. In my opinion, students learn better if they choose their own projects because it's more fun. "
      "Why not try it? We propose a simple method that improves accuracy on three benchmarks - and runs "
      "faster."));
}

}  // namespace detect::detectors
