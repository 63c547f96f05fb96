#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "detect/corpus/byte_stream.hpp"
#include "detect/corpus/document.hpp"

namespace detect::corpus {

struct JsonLine {
  std::string place;      // FILE:LINE
  nlohmann::json object;  // Its keys are in lower case.
  Status status = Status::ok;
  std::string reason;

  // The value of `key` as text, if it is a string, a number or a boolean.
  std::optional<std::string> scalar(const std::string& key) const;
};

// One JSON object a line. Blank lines are skipped, and a bad line costs that line alone.
class JsonLines {
 public:
  JsonLines(ByteStream& stream, std::string name) : stream_(stream), name_(std::move(name)) {}

  std::optional<JsonLine> next();  // Throws Error, with the cause alone, if the rest cannot be read.

 private:
  ByteStream& stream_;
  std::string name_;
  size_t number_ = 0;
};

}  // namespace detect::corpus
