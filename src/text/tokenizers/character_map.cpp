#include "text/tokenizers/character_map.hpp"

#include <openssl/evp.h>

#include <cstring>

#include "detect/base/error.hpp"
#include "detect/text/unicode.hpp"

namespace detect::text {

CharacterMap::CharacterMap(const std::string& base64) {
  std::string bytes(base64.size() + sizeof(uint32_t), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(base64.data()), base64.size());
  uint32_t trie_bytes = 0;
  std::memcpy(&trie_bytes, bytes.data(), sizeof trie_bytes);
  if (size < 0 || trie_bytes < sizeof(uint32_t) ||
      sizeof trie_bytes + trie_bytes > static_cast<size_t>(size)) {
    throw Error("its character map is damaged");
  }
  trie_.resize(trie_bytes / sizeof(uint32_t));
  std::memcpy(trie_.data(), bytes.data() + sizeof trie_bytes, trie_.size() * sizeof(uint32_t));
  replacements_ = bytes.substr(sizeof trie_bytes + trie_bytes);
}

// A unit holds its label in bits 0-7, "a key ends here" in bit 8, and the offset of its children above.
std::optional<std::string_view> CharacterMap::shortest_match(std::string_view text) const {
  const auto children = [](uint32_t unit) { return (unit >> 10) << ((unit & 0x200) >> 6); };
  size_t node = children(trie_[0]);
  for (const unsigned char byte : text) {
    node ^= byte;
    if (byte == 0 || node >= trie_.size() || (trie_[node] & 0x800000FF) != byte) break;
    const bool key_ends = (trie_[node] & 0x100) != 0;
    node ^= children(trie_[node]);
    if (key_ends) return &replacements_.at(trie_.at(node) & 0x7FFFFFFF);
  }
  return std::nullopt;
}

// Hugging Face replaces a short grapheme whole by its shortest match, where libsentencepiece takes the
// longest. Models are fine-tuned through Hugging Face, so its way is followed.
MappedText CharacterMap::apply(std::string_view text) const {
  constexpr size_t kLongestWholeGrapheme = 5;
  MappedText mapped;
  for (const Span grapheme : find_graphemes(text)) {
    const std::string_view bytes = grapheme.of(text);
    const auto whole = bytes.size() <= kLongestWholeGrapheme ? shortest_match(bytes) : std::nullopt;
    if (whole || bytes.size() == 1) {
      mapped.append(whole.value_or(bytes), grapheme);
      continue;
    }
    for (const Span point : find_code_points(bytes)) {
      mapped.append(shortest_match(point.of(bytes)).value_or(point.of(bytes)), grapheme);
    }
  }
  return mapped;
}

}  // namespace detect::text
