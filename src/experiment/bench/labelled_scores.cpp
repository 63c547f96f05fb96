#include "detect/experiment/labelled_scores.hpp"

#include <format>

#include "detect/base/error.hpp"
#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/corpus/reader.hpp"
#include "detect/experiment/experiment.hpp"
#include "detect/experiment/model.hpp"
#include "detect/experiment/score_file.hpp"
#include "detect/text/unicode.hpp"

namespace detect::experiment {

LabelledScores::LabelledScores(LabelledScoresJob job, nn::Runtime runtime)
    : job_(std::move(job)), runtime_(std::move(runtime)) {
  for (std::string& tag : job_.tags) tag = text::lower_case(tag);
  const std::vector<std::string> asked = job_.tags;
  if (asked.empty()) job_.tags = TestSet::usual_tags();
  bench_ = {.test = TestSet(job_.tags), .rule = flag_rule(job_.threshold)};
  System& system = bench_.systems.emplace_back(job_.scores.empty() ? "model" : "scores", job_.subject());
  system.runs.push_back(job_.scores.empty() ? score_with_model() : join_score_file());
  if (std::ranges::none_of(system.runs[0].test, &Outcome::ok))
    throw Error("no document has a score; unscored, by cause: " +
                count_outcomes(bench_, system, bench_.test.select({}))["unscored"].dump());
  for (const std::string& tag : asked) {
    if (!bench_.test.has(tag)) log::warn(std::format(R"(no document has the tag "{}")", tag));
  }
}

void LabelledScores::read(const corpus::Visit& visit) {
  const auto check = [&](corpus::Document&& document) {
    if (document.status == corpus::Status::no_text) return log::warn(document.place + " holds no documents");
    if (document.status == corpus::Status::ok) {
      data_hash_ = hash64(document.text.empty() ? document.id : document.text,
                          data_hash_ + static_cast<uint64_t>(document.label()));
    } else if (++unreadable_ <= log::kMostWarnings) {
      log::warn(std::format("{}: {}", document.place, document.reason));
    }
    visit(std::move(document));
  };
  corpus::read_documents(job_.inputs, check, {.needs_text = job_.scores.empty(), .columns = job_.columns});
}

Run LabelledScores::score_with_model() {
  const store::Bundle bundle = open_bundle(job_.model);
  std::vector<corpus::Document> documents;
  read([&](corpus::Document&& document) { documents.push_back(std::move(document)); });
  fitted_on_ = count_fitted_on(documents, {}, {&bundle, 1}, job_.allow_fitted);
  if (fitted_on_ > 0) trained_on_ = count_fitted_on(documents, bundle.trained_on(), {}, true);
  Model model(bundle, runtime_);
  model.skip_passages();
  Run run{outcomes_of(model, documents), {}, {{"model", model.signature()}}};
  for (size_t i = 0; i < documents.size(); ++i) bench_.test.add(documents[i], run.test[i].words);
  return run;
}

Run LabelledScores::join_score_file() {
  ScoreFile file(job_.scores);
  Run run;
  read([&](const corpus::Document& document) {
    run.test.push_back(document.status == corpus::Status::ok ? file.claim(document)
                                                             : Outcome{document.status});
    bench_.test.add(document, run.test.back().words);
  });
  return run;
}

Json LabelledScores::summary() const {
  Json summary{{"scores", job_.scores}};
  if (job_.scores.empty())
    summary = {{"model", bench_.systems[0].runs[0].fitted["model"]},
               {"trained_on", trained_on_},
               {"fitted_on", fitted_on_}};
  if (fitted_on_ > 0) summary["warning"] = Results{.fitted_on = fitted_on_}.warning();
  summary["threshold"] = job_.threshold ? Json(*job_.threshold) : Json();
  summary.update(summarize(bench_, bench_.systems[0], job_.tags));
  return summary;
}

Results LabelledScores::results() const {
  Results results{job_.title(),
                  job_.threshold
                      ? std::format("A text is flagged above {:g}.", *job_.threshold)
                      : "A text is flagged by its verdict, or lacking one by a probability above 0.5.",
                  fitted_on_, make_tables(bench_, Json::object(), job_.tags),
                  make_figures(bench_, {{"by", job_.tags[0]}})};
  results.record = {{"data_hashes", {{"test", std::format("{:016x}", data_hash_)}}}};
  results.record.update(describe_run(bench_, runtime_));
  return results;
}

}  // namespace detect::experiment
