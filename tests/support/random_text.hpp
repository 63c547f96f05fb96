#pragma once

#include <string>
#include <vector>

#include "detect/base/random.hpp"

// Synthetic text for tests.
namespace detect::test {

inline std::string awkward_text(Random& random) {
  static const std::vector<std::string> parts{
      "word", "The", " ",  "  ", "\n", "\r\n", "\t",     ".",    ",",       "'s",
      "**",   "_",   "# ", "- ", "—",  "’",    "ﬁ",      "é",    "e\u0301", "\u200B",
      "中",   "😀",  "١",  "42", "(",  ")",    "[a](b)", "<br>", "<mask>",  "[SEP]"};
  std::string text;
  for (size_t left = random.below(40); left > 0; --left) text += parts[random.below(parts.size())];
  return text;
}

// Sentences of random words. The `machine` style has longer words, a little more often, and even sentences.
inline std::string plain_text(Random& random, size_t words, bool machine = false) {
  static const std::vector<std::string> common{"the", "and", "that", "with", "it",   "this",
                                               "of",  "to",  "in",   "they", "have", "from"};
  static const std::vector<std::string> homely{"dog",  "bus", "rain", "mum",  "lunch", "shoe",
                                               "late", "got", "ran",  "door", "cold",  "tea"};
  static const std::vector<std::string> grand{"crucial",  "foster",   "landscape", "robust",
                                              "moreover", "leverage", "dynamic",   "tapestry"};
  std::string text;
  for (size_t i = 0, left = 0; i < words; ++i) {
    const auto& pool =
        random.uniform() < 0.45 ? common : (random.uniform() < (machine ? 0.7 : 0.3) ? grand : homely);
    std::string word = pool[random.below(pool.size())];
    if (left == 0) {
      left = machine ? 10 + random.below(4) : 3 + random.below(18);
      word[0] = static_cast<char>(word[0] - 'a' + 'A');
    }
    text += (i == 0 ? "" : " ") + word + (--left == 0 ? "." : "");
  }
  return text;
}

}  // namespace detect::test
