#include "detect/corpus/reader.hpp"

#include <algorithm>
#include <cstring>
#include <format>
#include <set>

#include "corpus/essays/essays.hpp"
#include "corpus/file_reader.hpp"
#include "detect/base/error.hpp"
#include "detect/store/resumable_file.hpp"

namespace detect::corpus {
namespace {

bool holds_scores(const fs::path& file) {
  return format_of(file) == Format::csv &&
         ByteStream(file).peek().find(kScoreColumns) <= std::strlen("\uFEFF");
}

void read_path(const fs::path& path, std::vector<fs::path>& ancestors, const Visit& visit,
               const Reading& reading) {
  std::error_code failure;
  if (path == "-" || !fs::is_directory(path, failure)) {
    if (!ancestors.empty() && fs::is_other(path, failure))
      return visit(failed(path, "this is not a regular file"));
    if (!ancestors.empty() && fs::equivalent(path, reading.output, failure)) return;
    return read_file_of_documents(path, ancestors.size(), visit, reading);
  }
  if (!ancestors.empty() &&
      (fs::exists(path / kReportMark, failure) ||
       (path.extension() == ".partial" && fs::exists(path / store::ResumableFile::kStateFile, failure))))
    return;
  if (path.extension() == ".pages")
    return visit(failed(path, advice_for(".pages")));  // Older ones are folders.
  const fs::path real = fs::canonical(path, failure);
  if (std::ranges::find(ancestors, real) != ancestors.end())
    return;  // A link back up: its files are read there.
  std::set<std::string> names;
  for (fs::directory_iterator entry(path, failure), end; entry != end; entry.increment(failure)) {
    if (const std::string name = entry->path().filename(); !is_litter(name)) names.insert(name);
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

std::vector<Document> read_all(const std::vector<std::string>& inputs, const Reading& reading) {
  std::vector<Document> documents;
  read_strictly(inputs, [&](Document&& document) { documents.push_back(std::move(document)); }, reading);
  // A text that was generated from another names it as its group, which that text cannot know.
  std::set<std::string> originals;
  for (const Document& document : documents) {
    if (document.tag("original") == document.tag("group")) originals.insert(document.tag("group"));
  }
  for (Document& document : documents) {
    if (!document.id.empty() && originals.contains(document.id))
      document.tags.try_emplace("group", document.id);
  }
  return documents;
}

void require_not_input(const fs::path& output, const std::vector<std::string>& inputs) {
  if (!fs::is_regular_file(output)) return;
  const std::string written = fs::canonical(output);
  for (const std::string& input : inputs) {
    std::error_code missing;
    const fs::path read = fs::canonical(input == "-" ? "/dev/stdin" : input, missing);
    const bool inside = written.starts_with((read / "").string()) &&
                        format_of(output) != Format::unsupported && !holds_scores(output);
    // The shell has emptied a file that stdout goes to, and a folder's walk passes over it.
    if (!missing && (read == written || (inside && output != Reading{}.output))) {
      throw UsageError(
          std::format("{} is among the inputs ({}); write somewhere else", output.string(), input));
    }
  }
}

}  // namespace detect::corpus
