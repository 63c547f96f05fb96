#include "corpus/file_reader.hpp"

#include <format>
#include <ranges>
#include <utility>

#include "corpus/column_mapper.hpp"
#include "corpus/essays/essays.hpp"
#include "corpus/path_tags.hpp"
#include "detect/text/unicode.hpp"

namespace detect::corpus {
namespace {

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

std::string extension_of(const fs::path& name) { return text::lower_case(name.extension().string()); }

std::string convert(Format format, const fs::path& file, const std::string& extension) {
  if (extension == ".gz") throw Error("only text and data sets are read gzipped; unpack it");
  if (!fs::is_regular_file(file)) throw Error("this is not a regular file");
  if (fs::file_size(file) == 0) throw Refusal(Status::no_text, "the file is empty; ask for it again");
  if (fs::file_size(file) > kMaxEssayFileBytes)
    throw Refusal(
        Status::too_large,
        std::format("it is larger than {} MB; take out its pictures, or split it", kMaxEssayFileBytes >> 20));
  return format == Format::pdf ? read_pdf(file) : read_with_pandoc(file, extension);
}

// Reads one input file, and whatever lies inside it. A fault of the file's becomes a document with a status;
// what `visit` throws passes through.
class FileReader {
 public:
  FileReader(const Visit& visit, const Reading& reading) : visit_(visit), reading_(reading) {}

  void read(const fs::path& name, const std::function<fs::path()>& find, size_t depth) {
    try {
      read_found(name, find(), depth);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (visiting_) throw;
      const auto* refusal = dynamic_cast<const Refusal*>(&error);
      give(failed(name, error.what(), refusal != nullptr ? refusal->status : Status::unreadable),
           student_of(name));
    }
  }

 private:
  void give(Document document, const std::string& student) {
    if (!student.empty()) document.tags.try_emplace("student", student);
    visiting_ = true;
    visit_(std::move(document));
    visiting_ = false;
  }

  void read_found(const fs::path& name, const fs::path& file, size_t depth) {
    ByteStream stream(file);
    const Format format = format_of(name);
    if (format == Format::unsupported) throw Error(advice_for(extension_of(name)));
    if (format == Format::zip) return read_archive(name, file, depth);
    const PathTags from_path(name, depth);
    const std::string student = student_of(name);
    const auto give_tagged = [&](Document document) {
      from_path.give_label(document);
      if (reading_.names_give_splits) from_path.give_split(document);
      give(std::move(document), student);
    };
    const bool converts = format == Format::document || format == Format::pdf;
    if (converts && !reading_.converts) return give_tagged({.id = name, .place = name});
    if (converts || format == Format::text ||
        (format == Format::unnamed && !holds_json_lines(stream.peek()))) {
      std::string content =
          converts ? convert(format, file, extension_of(name)) : stream.rest(kMaxDocumentBytes);
      if (content.size() > kMaxDocumentBytes)
        throw Refusal(Status::too_large,
                      std::format("it holds more than {} MB of text; split it", kMaxDocumentBytes >> 20));
      return give_tagged(
          {.id = name, .text = converts ? std::move(content) : text::decode(content), .place = name});
    }
    if (!student.empty()) throw Error("this is a table of data, not an essay");
    ColumnMapper mapper(reading_.columns, reading_.needs_text);
    const auto records = open_records(format, stream, file, file == name ? name.lexically_normal() : name,
                                      mapper.expected_columns());
    while (auto record = records->next()) {
      for (Document& document : mapper.documents(std::move(*record))) give_tagged(std::move(document));
    }
    mapper.finish();
  }

  // Nothing is written to a disk, so an entry's name is only ever a label.
  void read_archive(const fs::path& name, const fs::path& file, size_t depth) {
    constexpr size_t kMostNested = 3;
    const auto is_archive = [](const fs::path& part) { return format_of(part) == Format::zip; };
    if (std::cmp_greater(std::ranges::count_if(name, is_archive), kMostNested))
      throw Refusal(Status::too_large,
                    std::format("archives are nested more than {} deep; unpack them, and score the folder",
                                kMostNested));
    const auto inner = [&](const std::string& entry) { return fs::path(name.string() + '/' + entry); };
    unpack(
        file, budget_,
        [&](const std::string& entry, const fs::path& unpacked) {
          const auto find = [&] {
            // What it would unpack to could not be counted against the limits.
            if (MappedFile(unpacked).bytes().starts_with("\x1F\x8B"))
              throw Error("gzip is not read inside an archive; unpack the archive first");
            return unpacked;
          };
          read(inner(entry), find, depth + 1 + std::ranges::count(entry, '/'));
        },
        [&](const std::string& entry, const Refusal& refusal) {
          give(failed(inner(entry), refusal.what(), refusal.status), student_of(inner(entry)));
        });
  }

  const Visit& visit_;
  const Reading& reading_;
  ArchiveBudget budget_;
  bool visiting_ = false;
};

}  // namespace

Document failed(const std::string& place, const std::string& reason, Status status) {
  return {.id = place, .place = place, .status = status, .reason = reason};
}

void read_file_of_documents(const fs::path& path, size_t depth, const Visit& visit, const Reading& reading) {
  FileReader(visit, reading).read(path, [&] { return locate(path); }, depth);
}

}  // namespace detect::corpus
