#include "detect/report/result_folder.hpp"

#include <format>

#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/report/score_writer.hpp"
#include "detect/report/tables.hpp"
#include "report/escape.hpp"
#include "report/figures.hpp"
#include "report/page.hpp"

namespace detect::report {
namespace {

using experiment::Bench, experiment::Results, experiment::System;

constexpr int kResultsFormat = 1;

constexpr std::string_view kStyle = R"(
body { max-width: 74rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; break-inside: avoid; }
th, td { padding: .3rem .7rem; text-align: right; vertical-align: top; border-top: 1px solid #ddd; }
td:has(small) { white-space: nowrap; }
tr:first-child th { border-top: 2px solid; border-bottom: 1px solid; vertical-align: bottom; }
th:first-child { text-align: left; }
th[scope] { font-weight: normal; }
small { display: block; }
small, .note, figcaption, .published { color: #595959; font-size: .85rem; }
.published > * { border-top: 0; padding-top: 0; font-style: italic; }
.published th { padding-left: 1.7rem; }
.warning { border: 2px solid #b00; padding: .6rem 1rem; font-weight: bold; }
figure { display: inline-block; vertical-align: top; width: 560px; max-width: 100%; margin: 0 1rem 1.5rem 0; break-inside: avoid; }
svg { max-width: 100%; height: auto; }
@media print { body { font-size: 9pt; } small, .note, figcaption, .published { font-size: 8pt; } th, td { padding: .2rem .3rem; } }
)";

std::string page(const Results& results) {
  std::string text = std::format("<p>{}</p>\n", html_text(results.note));
  if (results.fitted_on > 0) text += std::format("<p class=\"warning\">{}</p>\n", results.warning());
  for (const auto& table : results.tables) text += as_html(table, results.warning());
  text += "<h2>Figures</h2>\n";
  for (const auto& figure : results.figures)
    text += std::format("<figure>{}<figcaption>{}</figcaption></figure>\n", as_svg(figure, results.warning()),
                        html_text(figure.note));
  return whole_page(
      results.title, kStyle,
      text +
          std::format("<p class=\"note\">Made by detect {}. results.json holds what it takes to repeat this "
                      "run.</p>\n",
                      results.record["versions"]["detect"].get<std::string>()));
}

void write_rows(std::ostream& out, const std::string& format, const Bench& bench,
                const experiment::Run& run) {
  ScoreWriter writer(out, format);
  writer.open();
  for (size_t i = 0; i < run.test.size(); ++i) {
    if (!run.test[i].missing || format != "jsonl")
      writer.write({run.test[i], bench.test.items()[i].id, "", {}, {}, run.fitted.value("model", "")});
  }
  writer.finish();
}

using Files = std::map<std::string, std::function<void(std::ostream&)>>;

Files list_files(const Bench& bench, const Results& results) {
  Files files;
  const auto add = [&](const std::string& name, std::string bytes) {
    files[name] = [bytes = std::move(bytes)](std::ostream& out) { out << bytes; };
  };
  const auto add_rows = [&](const std::string& name, const char* format, const experiment::Run& run) {
    files[name] = [&bench, &run, format](std::ostream& out) { write_rows(out, format, bench, run); };
  };
  add("report.html", page(results));
  for (const auto& table : results.tables) {
    for (const auto& [extension, render] :
         {std::pair{".md", as_markdown}, {".csv", as_csv}, {".tex", as_latex}})
      add("tables/" + table.name + extension, render(table, results.warning()));
  }
  for (const auto& figure : results.figures)
    add("figures/" + figure.name + ".svg", as_svg(figure, results.warning()));
  for (const System* system : bench.find({})) {
    for (size_t run = 0; run < system->runs.size(); ++run)
      add_rows(std::format("scores/{}{}.jsonl", system->name,
                           system->runs.size() > 1 ? ".seed" + results.record["seeds"][run].dump() : ""),
               "jsonl", system->runs[run]);
  }
  for (const std::string& name : results.submit) {
    add_rows("submissions/" + name + "/predictions.json", "raid", bench.find_one(name).runs[0]);
    add_rows("submissions/" + name + "/pan.jsonl", "pan", bench.find_one(name).runs[0]);
  }
  return files;
}

}  // namespace

ResultFolder::ResultFolder(fs::path folder, const std::string& title, const std::vector<std::string>& inputs)
    : folder_(std::move(folder)) {
  const fs::path index = folder_ / "results.json";
  const Json before = fs::is_regular_file(index) ? Json::parse(read_file(index), nullptr, false) : Json();
  if (before.contains("results_format")) {
    if (before.value("title", Json()) != Json(title))
      throw UsageError(std::format("{} holds the results of {}; delete it, or choose another --out",
                                   folder_.string(), before.value("title", Json()).dump()));
    earlier_ = {index};
    for (const std::string name : before.value("files", Json::array())) {
      if (lies_within(folder_ / name, folder_)) earlier_.push_back(folder_ / name);
    }
  }
  for (const char* name : {"results.json", "report.html", "tables", "figures", "scores", "submissions"}) {
    if (earlier_.empty() && fs::exists(folder_ / name))
      throw UsageError(
          std::format("{} is not from an earlier `eval`; choose another --out", (folder_ / name).string()));
    for (const std::string& input : inputs) {
      if (lies_within(input, folder_ / name) || lies_within(folder_, input))
        throw UsageError(
            std::format("--out {} and the input {} overlap; write somewhere else", folder_.string(), input));
    }
  }
  std::error_code failure;
  fs::create_directories(folder_, failure);
  const AtomicFile writable(index);
}

// The index goes first, so that the folder is known as ours however the run ends.
void ResultFolder::write(const Bench& bench, const Results& results) const {
  const Files files = list_files(bench, results);
  Json index{{"results_format", kResultsFormat},
             {"title", results.title},
             {"note", results.note},
             {"fitted_on", results.fitted_on}};
  index.update(results.record);
  for (const auto& table : results.tables) index["tables"][table.name] = to_json(table);
  for (const auto& [name, fill] : files) index["files"].push_back(name);
  write_json(folder_ / "results.json", index);
  for (const fs::path& stale : earlier_) {
    if (stale != folder_ / "results.json") fs::remove(stale);
  }
  for (const auto& [name, fill] : files) {
    fs::create_directories((folder_ / name).parent_path());
    AtomicFile file(folder_ / name);
    fill(file.stream());
    file.commit();
  }
  log::info("wrote " + (folder_ / "report.html").string());
}

}  // namespace detect::report
