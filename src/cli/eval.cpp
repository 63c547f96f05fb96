#include <format>
#include <iostream>

#include "cli/commands.hpp"
#include "detect/base/log.hpp"
#include "detect/corpus/dataset.hpp"
#include "detect/corpus/reader.hpp"
#include "detect/experiment/evaluation.hpp"
#include "detect/experiment/model.hpp"
#include "detect/report/metrics_table.hpp"
#include "detect/text/unicode.hpp"

namespace detect::cli {
namespace {

struct Arguments {
  std::string model;
  std::string scores;
  std::string format = "table";
  std::vector<std::string> tags;
  std::optional<double> threshold;
  std::vector<std::string> data;
};

size_t count_trained_on(const store::Bundle& bundle, const std::vector<corpus::Document>& documents) {
  const auto trained_on = bundle.trained_on();
  const size_t count = std::ranges::count_if(documents, [&](const corpus::Document& document) {
    return std::ranges::binary_search(trained_on, corpus::fingerprint(document.text));
  });
  if (count > 0)
    log::warn(std::format("the model was trained on {} of these {} texts, so the figures flatter it", count,
                          documents.size()));
  return count;
}

ExitCode evaluate(Arguments& arguments, const Shared& shared) {
  shared.refuse_settings();
  if (arguments.model.empty() && arguments.scores.empty()) throw UsageError("give --model or --scores");
  for (std::string& tag : arguments.tags) tag = text::lower_case(tag);
  const std::vector<std::string> usual_tags{"generator", "domain", "attack", "language", "source", "split"};
  experiment::Evaluation evaluation(arguments.tags.empty() ? usual_tags : arguments.tags,
                                    arguments.threshold);
  std::optional<experiment::ScoreFile> scores;
  std::optional<store::Bundle> bundle;
  if (arguments.scores.empty()) {
    bundle = experiment::open_bundle(arguments.model);
  } else {
    scores.emplace(arguments.scores);
  }

  size_t failed = 0;
  std::vector<corpus::Document> waiting;
  const auto take = [&](corpus::Document&& document) {
    if (document.status != corpus::Status::ok) {
      if (document.status == corpus::Status::no_text)
        return log::warn(document.place + " holds no documents");
      if (++failed <= kMostWarnings) log::warn(std::format("{}: {}", document.place, document.reason));
      return evaluation.add(document, nullptr);
    }
    document.label();  // A bad label shows before any long work.
    if (scores) return evaluation.add(document, scores->claim(document));
    waiting.push_back(std::move(document));
  };
  corpus::read_documents(arguments.data, take, {.needs_text = !scores});
  Json results{{scores ? "scores" : "model", arguments.scores}};
  if (!waiting.empty()) {
    const auto rows = experiment::score_all(experiment::Model(*bundle, shared.runtime), waiting);
    for (size_t i = 0; i < rows.size(); ++i) evaluation.add(waiting[i], &rows[i]);
    results["model"] = rows[0].model;
    results["trained_on"] = count_trained_on(*bundle, waiting);
  }
  results.update(evaluation.results());
  if (evaluation.scored() == 0)
    throw Error("no document has a score; unscored, by cause: " + results["overall"]["unscored"].dump());
  for (const std::string& tag : arguments.tags) {
    if (!results["by"].contains(tag)) log::warn(std::format(R"(no document has the tag "{}")", tag));
  }
  std::cout << (arguments.format == "json" ? results.dump(2) + '\n' : report::metrics_table(results));
  return failed > 0 ? kSomeUnreadable : kDone;
}

}  // namespace

Command eval_command(CLI::App& app) {
  auto arguments = std::make_shared<Arguments>();
  app.description("Measure a model, or a file of scores, against labels");
  app.footer("Example: detect eval --model lite --by generator test.jsonl");
  auto* model = app.add_option("--model,-m", arguments->model, "default, lite or a bundle's folder");
  app.add_option("--scores", arguments->scores, "JSON Lines as `score` writes them, joined to DATA by id")
      ->excludes(model);
  app.add_option("--format", arguments->format, "A table by default")
      ->check(CLI::IsMember({"table", "json"}));
  app.add_option("--by", arguments->tags, "A tag to slice by, instead of the usual ones; may be repeated")
      ->allow_extra_args(false);
  app.add_option("--threshold", arguments->threshold,
                 "Flag by a probability above this, instead of by verdict");
  app.add_option("DATA", arguments->data, "Labelled JSON Lines, or folders of them")->required();
  return [arguments](const Shared& shared) { return evaluate(*arguments, shared); };
}

}  // namespace detect::cli
