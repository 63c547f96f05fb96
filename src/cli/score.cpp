#include <unistd.h>

#include <format>
#include <iostream>

#include "cli/streaming.hpp"
#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/corpus/reader.hpp"
#include "detect/experiment/model.hpp"
#include "detect/report/class_report.hpp"
#include "detect/report/score_writer.hpp"
#include "detect/text/unicode.hpp"

namespace detect::cli {
namespace {

struct Arguments : StreamArguments {
  std::string model = "default";
  std::string format;
  fs::path report;
  std::string prompt;
  bool no_cache = false;
  bool all_members = false;
};

std::string choose_format(const Arguments& arguments) {
  if (!arguments.format.empty()) return arguments.format;
  if (arguments.out.empty()) return isatty(STDOUT_FILENO) != 0 ? "table" : "jsonl";
  const std::string extension = text::lower_case(arguments.out.extension().string());
  if (extension == ".csv") return "csv";
  if (extension == ".txt") return "table";
  if (extension == ".jsonl" || extension == ".ndjson" || extension.empty()) return "jsonl";
  throw UsageError(
      std::format("--out {}: end it in .jsonl, .csv or .txt, or give --format", arguments.out.string()));
}

// A data set's scores are not kept. The rest share one folder, which is emptied when it has grown large.
detectors::Cache choose_cache(const Arguments& arguments) {
  constexpr size_t kMostScores = 50'000;
  std::error_code failure;
  for (const std::string& input : arguments.inputs) {
    const corpus::Format format = corpus::format_of(input);
    if (!fs::is_directory(input, failure) && !corpus::holds_one_essay(format) &&
        format != corpus::Format::zip)
      return {};
  }
  if (arguments.no_cache || cache_folder().empty()) return {};
  const fs::path folder = cache_folder() / "essays";
  fs::create_directories(folder / "scores", failure);
  return {access((folder / "scores").c_str(), W_OK) == 0 ? folder : fs::path(), kMostScores};
}

std::string read_prompt(const std::string& input) {
  std::string prompt;
  for (const corpus::Document& document : corpus::read_all({input}, {})) prompt += document.text + '\n';
  return prompt;
}

ExitCode score(const Arguments& arguments, const Shared& shared) {
  shared.refuse_settings();
  const std::string format = choose_format(arguments);
  if (format == "raid" && (arguments.resume || !arguments.shard.empty()))
    throw UsageError("a RAID file is one JSON array, which cannot be written in parts; give --format jsonl");
  const store::Bundle bundle = experiment::open_bundle(arguments.model);
  const std::string prompt = arguments.prompt.empty() ? "" : read_prompt(arguments.prompt);
  std::optional<report::ClassReport> pages;  // First, since --out may lie in its folder.
  if (!arguments.report.empty()) pages.emplace(arguments.report, bundle, arguments.inputs);
  StreamJob job(arguments, shared,
                {{"model", {bundle.name(), bundle.hash()}},
                 {"format", format},
                 {"prompt", hash_hex(prompt)},
                 {"all_members", arguments.all_members}});
  experiment::Model model(bundle, shared.runtime, choose_cache(arguments));
  if (!arguments.prompt.empty()) model.leave_out(prompt);
  if (arguments.all_members) model.run_all_members();

  const bool to_file = !arguments.out.empty();
  report::ScoreWriter writer(job.stream(), format);
  if (job.opens_the_results()) {
    if (to_file && format == "csv") job.stream() << "\uFEFF";  // Or Excel would misread every accent.
    writer.open();
  }
  bool flagged = false;
  job.run("scoring", experiment::batch_bytes(), [&](std::span<const corpus::Document> documents) {
    const auto rows = model.score(documents);
    for (size_t i = 0; i < rows.size(); ++i) {
      const experiment::ScoreRow& row = rows[i];
      if (pages) pages->add(row, documents[i].text);
      writer.write(row);
      flagged |= row.verdict == stats::Verdict::likely_machine;
      job.count(!row.failed(), row.failed(), to_file || format != "table" ? row.id + ": " + row.reason : "");
    }
  });
  const auto [documents, failed, written, digest] = job.tally();
  for (const fs::path& earlier : {arguments.out, pages ? arguments.report / "index.html" : fs::path()}) {
    if (written == 0 && failed > 0 && arguments.shard.empty() && fs::is_regular_file(earlier))
      throw Error(std::format("no input could be read, so {} was left as it was", earlier.string()));
  }
  writer.finish();
  job.commit();
  if (pages) pages->finish();
  if (flagged && format == "table")
    log::info("likely_machine is a reason to look closer, never proof: some human writing gets it too");
  if (failed > 0) log::warn(std::format("{} of {} documents could not be read or scored", failed, documents));
  return failed > 0 ? kSomeUnreadable : kDone;
}

}  // namespace

Command score_command(CLI::App& app) {
  auto arguments = std::make_shared<Arguments>();
  app.description("Give each document a score and a verdict");
  app.footer("Example: detect score --report report --out grades.csv submissions.zip");
  app.add_option("--model,-m", arguments->model,
                 "default, lite (needs no download), a bundle's folder, or a classifier's OWNER/NAME");
  app.add_option("--format", arguments->format,
                 "By default a table on a terminal, JSON Lines in a pipe, or as --out ends; raid and pan are "
                 "submission files")
      ->check(CLI::IsMember({"table", "jsonl", "csv", "raid", "pan"}));
  app.add_option("--out,-o", arguments->out, "Write to this file");
  arguments->declare(app);
  app.add_option("--report", arguments->report, "Also write pages for a teacher into this folder")
      ->excludes("--shard", "--resume");
  app.add_option("--prompt", arguments->prompt,
                 "A file with the assignment's own text, which is then not scored");
  app.add_flag("--no-cache", arguments->no_cache, "Keep no scores for a later run");
  app.add_flag("--all-members", arguments->all_members,
               "Run every member on every document, even where the others settle its verdict");
  app.add_option("INPUT", arguments->inputs, "Essays, zip archives, data sets, folders, or - for stdin")
      ->required();
  return [arguments](const Shared& shared) { return score(*arguments, shared); };
}

}  // namespace detect::cli
