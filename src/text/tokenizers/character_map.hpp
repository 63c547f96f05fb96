#pragma once

#include <optional>

#include "detect/text/mapped_text.hpp"

namespace detect::text {

// SentencePiece's precompiled normalisation: a double-array trie from text to its replacement.
class CharacterMap {
 public:
  explicit CharacterMap(const std::string& base64);

  MappedText apply(std::string_view text) const;

 private:
  std::optional<std::string_view> shortest_match(std::string_view text) const;

  std::vector<uint32_t> trie_;
  std::string replacements_;  // Each ends with a zero byte.
};

}  // namespace detect::text
