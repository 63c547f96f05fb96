#include "detectors/windows.hpp"

#include "detect/base/parallel.hpp"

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

CausalWindows causal_windows(const text::Tokenizer& tokenizer, std::span<const text::Passage> passages,
                             size_t max_tokens) {
  std::vector<std::vector<text::Token>> tokens(passages.size());
  parallel_for(passages.size(), [&](size_t i) { tokens[i] = tokenizer.encode(passages[i].text); });
  CausalWindows all;
  for (size_t i = 0; i < passages.size(); ++i) {
    for (const auto window :
         cut_windows(tokens[i], max_tokens - tokenizer.frame_size(), tokenizer.opening_size() == 0 ? 1 : 0))
      all.sequences.push_back(tokenizer.frame(window));
    all.owners.resize(all.sequences.size(), i);
  }
  return all;
}

nn::Sequence warm_up_tokens(const text::Tokenizer& tokenizer) {
  return tokenizer.frame(tokenizer.encode(nn::kWarmUpText));
}

}  // namespace detect::detectors
