#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace detect::text {

// [begin, end), in bytes unless said otherwise.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  Span() = default;
  Span(size_t from, size_t to) : begin(from), end(to) {}
  uint32_t size() const { return end - begin; }
  std::string_view of(std::string_view text) const { return text.substr(begin, size()); }
  bool operator==(const Span&) const = default;
};

// A rewritten text that remembers where each byte came from.
struct MappedText {
  std::string text;
  std::vector<Span> origins;  // For each byte, what it replaces in the source.

  static MappedText unchanged(std::string_view source);

  void append(std::string_view bytes, Span origin);
  void append(const MappedText& other, Span part);
  Span origin(Span part) const {
    return {origins[part.begin].begin, origins[part.end - 1].end};
  }  // Not empty.
};

}  // namespace detect::text
