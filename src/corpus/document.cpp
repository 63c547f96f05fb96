#include "detect/corpus/document.hpp"

#include <array>
#include <format>

#include "detect/base/error.hpp"
#include "detect/text/unicode.hpp"

namespace detect::corpus {

std::string_view name(Status status) {
  return std::array{
      "ok", "too_short", "no_text", "unsupported_language", "unreadable", "too_large"}[static_cast<size_t>(
      status)];
}

std::string Document::tag(const std::string& key) const {
  const auto found = tags.find(key);
  return found == tags.end() ? "" : found->second;
}

Label Document::label() const {
  static const std::map<std::string, Label> spellings{
      {"human", Label::human}, {"0", Label::human},    {"machine", Label::machine},
      {"1", Label::machine},   {"ai", Label::machine}, {"generated", Label::machine},
      {"mixed", Label::mixed}};
  const auto found = spellings.find(text::lower_case(tag("label")));
  if (found != spellings.end()) return found->second;
  throw Error(std::format(R"({}: {}; give "label" as human, machine or mixed)", place,
                          tag("label").empty() ? "there is no label"
                                               : std::format(R"(the label "{}" is unknown)", tag("label"))));
}

}  // namespace detect::corpus
