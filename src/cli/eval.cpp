#include <format>
#include <iostream>

#include "cli/commands.hpp"
#include "detect/base/log.hpp"
#include "detect/experiment/config.hpp"
#include "detect/experiment/experiment.hpp"
#include "detect/experiment/labelled_scores.hpp"
#include "detect/report/metrics_table.hpp"
#include "detect/report/result_folder.hpp"
#include "detect/report/tables.hpp"

namespace detect::cli {
namespace {

struct Arguments {
  experiment::LabelledScoresJob job;
  std::string format = "table";
  fs::path out;
  fs::path cache;
  std::vector<std::string> data;  // For a config.
  bool dry_run = false;
  std::string shard;
};

ExitCode run_experiment(const Arguments& arguments, const Shared& shared) {
  if (arguments.job.inputs.size() != 1 ||
      corpus::format_of(arguments.job.inputs[0]) != corpus::Format::json_array)
    throw UsageError("give one .json config, or --model or --scores with labelled data");
  if (!arguments.job.tags.empty() || arguments.job.threshold)
    throw UsageError("--by and --threshold go with --model and --scores; a config has its own tables");
  const corpus::Shard shard = corpus::Shard::parse(arguments.shard);
  const fs::path config = arguments.job.inputs[0];
  const experiment::Experiment experiment(
      shared.overriding(experiment::read_config(config), arguments.data), shared.runtime,
      arguments.cache.empty() ? cache_folder() / "experiments" : arguments.cache, arguments.job.allow_fitted);
  if (arguments.dry_run) {
    print_tables({experiment.plan()}, arguments.format);
    return kDone;
  }
  if (!arguments.shard.empty()) {
    experiment.run_steps(shard);
    return kDone;
  }
  const fs::path out = arguments.out.empty() ? "results" / config.stem() : arguments.out;
  const report::ResultFolder folder(out, experiment.title(), experiment.inputs());
  const auto [bench, results] = experiment.run(out / "bundles");
  folder.write(bench, results);
  if (arguments.format == "table")
    std::cout << log::printable(results.title) << '\n' << log::printable(results.note) << "\n\n";
  print_tables(results.tables, arguments.format, results.warning());
  return kDone;
}

ExitCode measure(Arguments& arguments, const Shared& shared) {
  shared.refuse_settings();
  if (!arguments.data.empty() || arguments.dry_run || !arguments.cache.empty() || !arguments.shard.empty())
    throw UsageError("--data, --dry-run, --shard and --cache go with a config, not with --model or --scores");
  arguments.job.columns = shared.reading().columns;
  std::optional<report::ResultFolder> folder;
  std::vector<std::string> inputs = arguments.job.inputs;
  if (!arguments.job.scores.empty()) inputs.push_back(arguments.job.scores);
  if (!arguments.out.empty()) folder.emplace(arguments.out, arguments.job.title(), inputs);
  const experiment::LabelledScores scores(arguments.job, shared.runtime);
  const Json summary = scores.summary();
  if (folder) folder->write(scores.bench(), scores.results());
  std::cout << (arguments.format == "json" ? summary.dump(2) + '\n' : report::metrics_table(summary));
  return scores.unreadable() > 0 ? kSomeUnreadable : kDone;
}

}  // namespace

Command eval_command(CLI::App& app) {
  auto arguments = std::make_shared<Arguments>();
  auto& job = arguments->job;
  app.description("Run an experiment from a config, or measure a model or a file of scores against labels");
  app.footer("Examples: detect eval configs/quick.json; detect eval --model lite --by generator test.jsonl");
  auto* model = app.add_option("--model,-m", job.model,
                               "default, lite, a bundle's folder, or a classifier's OWNER/NAME");
  app.add_option("--scores", job.scores, "A file of scores, joined to DATA by id")->excludes(model);
  app.add_option("--format", arguments->format, "A table by default")
      ->check(CLI::IsMember({"table", "json"}));
  app.add_option("--out,-o", arguments->out,
                 "The folder for the report; for a config, results/NAME by default");
  app.add_flag("--allow-fitted", job.allow_fitted,
               "Test even on texts that a model was fitted on, and mark the result");
  app.add_option("--by", job.tags, "A tag to slice by, instead of the usual ones; may be repeated")
      ->allow_extra_args(false);
  app.add_option("--threshold", job.threshold, "Flag by a probability above this, instead of by verdict");
  app.add_option("--data", arguments->data, "Replaces the config's data; may be repeated")
      ->allow_extra_args(false);
  app.add_option("--cache", arguments->cache, "Where a config's models and scores are kept");
  app.add_flag("--dry-run", arguments->dry_run, "List the config's steps, with rough times");
  app.add_option("--shard", arguments->shard,
                 "I/N: only train and score every Nth of the config's steps, into the cache")
      ->excludes("--dry-run");
  app.add_option("CONFIG_OR_DATA", job.inputs,
                 "An experiment's config; or with --model or --scores, labelled data")
      ->required();
  return [arguments](const Shared& shared) {
    return arguments->job.model.empty() && arguments->job.scores.empty() ? run_experiment(*arguments, shared)
                                                                         : measure(*arguments, shared);
  };
}

}  // namespace detect::cli
