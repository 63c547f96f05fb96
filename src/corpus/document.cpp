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
  const auto found = tags.find(text::lower_case(key));
  return found == tags.end() ? "" : found->second;
}

Split Document::split() const {
  static const std::map<std::string, Split> spellings{{"", Split::none},
                                                      {"train", Split::train},
                                                      {"training", Split::train},
                                                      {"validation", Split::validation},
                                                      {"valid", Split::validation},
                                                      {"val", Split::validation},
                                                      {"dev", Split::validation},
                                                      {"test", Split::test}};
  const auto found = spellings.find(text::lower_case(tag("split")));
  if (found != spellings.end()) return found->second;
  throw Error(std::format(
      R"({}: the split "{}" is not train, validation or test; rename it, or set data.use_split_tag to false)",
      place, tag("split")));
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
