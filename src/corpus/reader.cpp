#include "detect/corpus/reader.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "detect/base/error.hpp"
#include "detect/corpus/json_lines.hpp"
#include "detect/text/unicode.hpp"

namespace detect::corpus {
namespace {

enum class Format { text, json_lines, unnamed, unsupported };

Format format_of(const fs::path& path) {
  fs::path name = text::lower_case(path.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  const fs::path extension = name.extension();
  if (extension == ".txt" || extension == ".md" || extension == ".markdown") return Format::text;
  if (extension == ".jsonl" || extension == ".ndjson") return Format::json_lines;
  return extension.empty() ? Format::unnamed : Format::unsupported;
}

Document failed(const std::string& place, const std::string& reason, Status status = Status::unreadable) {
  return {.id = place, .place = place, .status = status, .reason = reason};
}

Document text_document(ByteStream& stream, const std::string& place) {
  const std::string bytes = stream.rest(kMaxDocumentBytes);
  if (bytes.size() > kMaxDocumentBytes) {
    return failed(place, std::format("it holds more than {} MB; split it", kMaxDocumentBytes >> 20),
                  Status::too_large);
  }
  return {.id = place, .text = text::decode(bytes), .place = place};
}

Document json_document(JsonLine line, Texts texts) {
  Document document{.id = line.scalar("id").value_or(line.place),
                    .place = line.place,
                    .status = line.status,
                    .reason = line.reason};
  if (line.status != Status::ok) return document;
  for (const auto& [key, value] : line.object.items()) {
    if (key == "text" || key == "id") continue;
    if (const auto tag = line.scalar(key)) document.tags[key] = *tag;
  }
  for (const auto& span : line.object["machine_spans"]) {
    if (span.is_array() && span.size() == 2 && span[0].is_number_unsigned() && span[1].is_number_unsigned()) {
      document.machine_spans.emplace_back(span[0], span[1]);
    }
  }
  if (line.object["text"].is_string()) {
    document.text = std::move(line.object["text"].get_ref<std::string&>());
  } else if (texts == Texts::required) {
    document.status = Status::unreadable;
    document.reason = R"(this line has no "text" string; put the document under that key)";
  }
  return document;
}

// An open file, giving its documents one by one.
class Source {
 public:
  Source(fs::path path, Texts texts) : path_(std::move(path)), texts_(texts) {}

  std::optional<Document> next() {
    if (finished_) return std::nullopt;
    try {
      return read();
    } catch (const Error& error) {
      finished_ = true;
      return failed(path_, error.what());
    }
  }

 private:
  std::optional<Document> read() {
    if (lines_) {
      auto line = lines_->next();
      return line ? std::optional(json_document(std::move(*line), texts_)) : std::nullopt;
    }
    stream_.emplace(path_);
    const Format format = format_of(path_);
    if (format == Format::unsupported)
      throw Error("this type of file is not read; save it as .txt, .md or .jsonl");
    const std::string_view opening = stream_->peek();
    const bool opens_object =
        opening.substr(std::min(opening.find_first_not_of("\uFEFF \t\r\n"), opening.size())).starts_with('{');
    if (format == Format::json_lines || (format == Format::unnamed && opens_object)) {
      lines_.emplace(*stream_, path_);
      return read();
    }
    finished_ = true;
    return text_document(*stream_, path_);
  }

  fs::path path_;
  Texts texts_;
  std::optional<ByteStream> stream_;
  std::optional<JsonLines> lines_;
  bool finished_ = false;
};

void read_path(const fs::path& path, std::vector<fs::path>& ancestors, const Visit& visit, Texts texts) {
  std::error_code failure;
  if (path == "-" || !fs::is_directory(path, failure)) {
    if (!ancestors.empty() && fs::is_other(path, failure))
      return visit(failed(path, "this is not a regular file"));
    Source source(path, texts);
    while (auto document = source.next()) visit(std::move(*document));
    return;
  }
  const fs::path real = fs::canonical(path, failure);
  if (std::ranges::find(ancestors, real) != ancestors.end())
    return;  // A link back up: its files are read there.
  std::set<std::string> names;
  for (fs::directory_iterator entry(path, failure), end; entry != end; entry.increment(failure)) {
    if (const std::string name = entry->path().filename(); !name.starts_with('.')) names.insert(name);
  }
  if (failure) return visit(failed(path, failure.message()));
  ancestors.push_back(real);
  for (const std::string& name : names) read_path(path / name, ancestors, visit, texts);
  ancestors.pop_back();
}

}  // namespace

void read_documents(const std::vector<std::string>& inputs, const Visit& visit, Texts texts) {
  std::vector<fs::path> ancestors;
  for (const std::string& input : inputs) read_path(input, ancestors, visit, texts);
}

void read_strictly(const std::vector<std::string>& inputs, const Visit& visit, Texts texts) {
  read_documents(
      inputs,
      [&](Document&& document) {
        if (document.status != Status::ok)
          throw Error(std::format("{}: {}", document.place, document.reason));
        visit(std::move(document));
      },
      texts);
}

void require_not_input(const fs::path& output, const std::vector<std::string>& inputs) {
  if (!fs::is_regular_file(output)) return;
  const std::string written = fs::canonical(output);
  for (const std::string& input : inputs) {
    std::error_code missing;
    const fs::path read = fs::canonical(input == "-" ? "/dev/stdin" : input, missing);
    if (!missing && (read == written || written.starts_with((read / "").string()))) {
      throw UsageError(
          std::format("{} is among the inputs ({}); choose another --out", output.string(), input));
    }
  }
}

}  // namespace detect::corpus
