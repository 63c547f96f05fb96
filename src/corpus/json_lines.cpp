#include "detect/corpus/json_lines.hpp"

#include <format>

#include "detect/base/error.hpp"
#include "detect/text/unicode.hpp"

namespace detect::corpus {
namespace {

nlohmann::json parse_object(const std::string& bytes) {
  nlohmann::json parsed;
  try {
    parsed = nlohmann::json::parse(bytes);
  } catch (const nlohmann::json::parse_error& error) {
    const auto mentions = [&](std::string_view part) {
      return std::string_view(error.what()).find(part) != std::string_view::npos;
    };
    if (mentions("ill-formed UTF-8")) throw Error("this line is not UTF-8; save the file as UTF-8");
    if (mentions("surrogate U+"))
      throw Error(std::format("half of a surrogate pair at byte {}; remove it", error.byte));
    throw Error(
        std::format("broken JSON at byte {}; write one whole object a line, and null for NaN", error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    throw Error("a number on this line is too large");
  }
  if (!parsed.is_object()) throw Error("this line is not a JSON object; write one object a line");
  nlohmann::json lowered = nlohmann::json::object();
  for (const auto& [key, value] : parsed.items()) {
    const std::string lower = text::lower_case(key);
    if (lowered.contains(lower)) throw Error(std::format(R"(two keys spell "{}"; rename one)", lower));
    lowered[lower] = std::move(value);
  }
  return lowered;
}

}  // namespace

std::optional<std::string> JsonLine::scalar(const std::string& key) const {
  const auto value = object.find(key);
  if (value == object.end() || value->is_structured() || value->is_null()) return std::nullopt;
  if (value->is_number_float()) return std::format("{}", value->get<double>());  // pandas writes 1 as 1.0.
  return value->is_string() ? value->get<std::string>() : value->dump();
}

std::optional<JsonLine> JsonLines::next() {
  if (number_ == 0 && stream_.peek().substr(0, 8).find('\0') != std::string_view::npos) {
    throw Error("binary, or JSON Lines in an encoding other than UTF-8; save it as UTF-8");
  }
  while (auto bytes = stream_.line(kMaxDocumentBytes)) {
    JsonLine line{std::format("{}:{}", name_, ++number_)};
    if (bytes->size() > kMaxDocumentBytes) {
      line.status = Status::too_large;
      line.reason =
          std::format("this line holds more than {} MB; split the document", kMaxDocumentBytes >> 20);
      return line;
    }
    if (bytes->starts_with("\uFEFF")) bytes->erase(0, 3);
    if (bytes->find_first_not_of(" \t") == std::string::npos) continue;
    try {
      line.object = parse_object(*bytes);
    } catch (const Error& error) {
      line.status = Status::unreadable;
      line.reason = error.what();
    }
    return line;
  }
  return std::nullopt;
}

}  // namespace detect::corpus
