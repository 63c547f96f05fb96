#include "detect/text/mapped_text.hpp"

namespace detect::text {

MappedText MappedText::unchanged(std::string_view source) {
  MappedText mapped{std::string(source), std::vector<Span>(source.size())};
  for (size_t i = 0; i < source.size(); ++i) mapped.origins[i] = {i, i + 1};
  return mapped;
}

void MappedText::append(std::string_view bytes, Span origin) {
  text += bytes;
  origins.insert(origins.end(), bytes.size(), origin);
}

void MappedText::append(const MappedText& other, Span part) {
  text += part.of(other.text);
  origins.insert(origins.end(), other.origins.begin() + part.begin, other.origins.begin() + part.end);
}

}  // namespace detect::text
