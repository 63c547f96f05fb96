#include "detect/corpus/reader.hpp"

#include <algorithm>
#include <format>
#include <ranges>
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

// Whether some line opens an object with a key. Prose may well open with a brace.
bool holds_json_lines(std::string_view opening) {
  for (const auto part : std::views::split(opening, '\n')) {
    std::string_view line(part.begin(), part.end());
    const auto skip_to = [&](char mark) {
      line.remove_prefix(std::min(line.find_first_not_of("\uFEFF \t\r"), line.size()));
      if (!line.starts_with(mark)) return false;
      line.remove_prefix(1);
      return true;
    };
    if (skip_to('{') && (skip_to('"') || line.empty())) return true;
  }
  return false;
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

Document json_document(JsonLine line, bool needs_text) {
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
  } else if (needs_text) {
    document.status = Status::unreadable;
    document.reason = R"(this line has no "text" string; put the document under that key)";
  }
  return document;
}

// An open file, giving its documents one by one.
class Source {
 public:
  Source(fs::path path, bool needs_text) : path_(std::move(path)), needs_text_(needs_text) {}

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
      return line ? std::optional(json_document(std::move(*line), needs_text_)) : std::nullopt;
    }
    stream_.emplace(path_);
    const Format format = format_of(path_);
    if (format == Format::unsupported)
      throw Error("this type of file is not read; save it as .txt, .md or .jsonl");
    if (format == Format::json_lines || (format == Format::unnamed && holds_json_lines(stream_->peek()))) {
      lines_.emplace(*stream_, path_.lexically_normal());
      return read();
    }
    finished_ = true;
    return text_document(*stream_, path_);
  }

  fs::path path_;
  bool needs_text_;
  std::optional<ByteStream> stream_;
  std::optional<JsonLines> lines_;
  bool finished_ = false;
};

void read_path(const fs::path& path, std::vector<fs::path>& ancestors, const Visit& visit,
               const Reading& reading) {
  std::error_code failure;
  if (path == "-" || !fs::is_directory(path, failure)) {
    if (!ancestors.empty() && fs::is_other(path, failure))
      return visit(failed(path, "this is not a regular file"));
    if (!ancestors.empty() && fs::equivalent(path, reading.output, failure)) return;
    Source source(path, reading.needs_text);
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
  for (const std::string& name : names) read_path(path / name, ancestors, visit, reading);
  ancestors.pop_back();
}

}  // namespace

void read_documents(const std::vector<std::string>& inputs, const Visit& visit, const Reading& reading) {
  std::vector<fs::path> ancestors;
  for (const std::string& input : inputs) {
    bool found = false;
    const auto note = [&](Document&& document) {
      found = true;
      visit(std::move(document));
    };
    read_path(input, ancestors, note, reading);
    if (!found) visit(failed(input, "it holds no documents", Status::no_text));
  }
}

void read_strictly(const std::vector<std::string>& inputs, const Visit& visit, const Reading& reading) {
  read_documents(
      inputs,
      [&](Document&& document) {
        if (document.status != Status::ok)
          throw Error(std::format("{}: {}", document.place, document.reason));
        visit(std::move(document));
      },
      reading);
}

void require_not_input(const fs::path& output, const std::vector<std::string>& inputs) {
  if (!fs::is_regular_file(output)) return;
  const std::string written = fs::canonical(output);
  for (const std::string& input : inputs) {
    std::error_code missing;
    const fs::path read = fs::canonical(input == "-" ? "/dev/stdin" : input, missing);
    const bool inside = written.starts_with((read / "").string()) && format_of(output) != Format::unsupported;
    // The shell has emptied a file that stdout goes to, and a folder's walk passes over it.
    if (!missing && (read == written || (inside && output != Reading{}.output))) {
      throw UsageError(
          std::format("{} is among the inputs ({}); write somewhere else", output.string(), input));
    }
  }
}

}  // namespace detect::corpus
