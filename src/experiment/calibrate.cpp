#include "detect/experiment/calibrate.hpp"

#include <format>
#include <set>

#include "detect/base/error.hpp"
#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/corpus/dataset.hpp"
#include "detect/experiment/model.hpp"

namespace detect::experiment {
namespace {

constexpr double kConfidence = 0.95;

// Without repeats, texts labelled as anything but human, and texts that the model was trained on.
std::vector<corpus::Document> read_essays(const CalibrateJob& job, const store::Bundle& bundle,
                                          std::map<std::string, size_t>& left_out) {
  const auto trained_on = bundle.trained_on();
  const corpus::Preprocessing preprocessing = bundle.manifest().at("preprocessing");
  std::set<uint64_t> seen;
  std::vector<corpus::Document> essays;
  const auto fault = [&](const corpus::Document& document) -> std::string {
    if (document.status != corpus::Status::ok) return std::string(name(document.status));
    if (const auto status = corpus::prepare(document.text, preprocessing).status;
        status != corpus::Status::ok)
      return std::string(name(status));
    if (corpus::parse_label(document.tag("label")).value_or(corpus::Label::human) != corpus::Label::human)
      return "not labelled human";
    const uint64_t fingerprint = corpus::fingerprint(document.text);
    if (std::ranges::binary_search(trained_on, fingerprint)) return "trained on";
    return seen.insert(fingerprint).second ? "" : "repeated";
  };
  corpus::read_documents(
      job.inputs,
      [&](corpus::Document&& document) {
        const std::string found = fault(document);
        if (found.empty()) return essays.push_back(std::move(document));
        if (++left_out[found] <= log::kMostWarnings && !document.reason.empty())
          log::warn(std::format("{}: {}", document.place, document.reason));
      },
      job.reading);
  return essays;
}

void require_enough(size_t essays, double fpr, const std::map<std::string, size_t>& left_out) {
  if (stats::allowed_above(essays, fpr, kConfidence)) return;
  const double supported = std::ceil(1000 * stats::supported_fpr(essays, kConfidence)) / 1000;
  throw Error(std::format("a bound of {:g}% takes {} essays, and there are {}{}. {}", 100 * fpr,
                          stats::texts_needed(fpr, kConfidence), essays,
                          left_out.empty() ? "" : " (left out: " + Json(left_out).dump() + ")",
                          supported < 1
                              ? std::format("These support a bound of {:g}%: add essays, or give --fpr {:g}",
                                            100 * supported, supported)
                              : "Add essays"));
}

void write_copy(store::BundleWriter& writer, const store::Bundle& bundle, const Json& manifest,
                std::vector<uint64_t> essays) {
  writer.add_files_of(bundle);
  std::ranges::copy(bundle.validated_on(), std::back_inserter(essays));
  writer.add_fingerprints(bundle.members().empty() ? bundle.trained_on() : std::vector<uint64_t>{},
                          std::move(essays));
  writer.seal(manifest);
  writer.commit();
}

}  // namespace

Json calibrate(const CalibrateJob& job, const nn::Runtime& runtime) {
  require_option(job.fpr > 0 && job.fpr < 1, "--fpr", "between 0 and 1, such as 0.01");
  const store::Bundle bundle = open_bundle(job.model);
  store::BundleWriter writer(job.out);
  writer.require_apart(bundle);
  std::map<std::string, size_t> left_out;
  const auto essays = read_essays(job, bundle, left_out);
  require_enough(essays.size(), job.fpr, left_out);

  // One shift for every band of lengths lets all the essays count towards one bound.
  const Model model(bundle, runtime);
  stats::Thresholds thresholds = model.thresholds();
  std::vector<double> margins;
  thresholds.longest_words = 0;
  size_t shortest_words = SIZE_MAX;
  std::vector<stats::Observation> observations;
  for (const ScoreRow& row : rows_of(model, essays)) {
    if (!row.ok()) {
      ++left_out[std::string(row.status_name())];
      continue;
    }
    margins.push_back(row.score - thresholds.band(*row.words).machine_above);
    shortest_words = std::min(shortest_words, *row.words);
    thresholds.longest_words = std::max(thresholds.longest_words, *row.words);
    auto& seen = observations.emplace_back(row.score, false, *row.words);
    for (const PassageScore& passage : row.passages) seen.passages.push_back({passage.score, passage.words});
  }
  require_enough(margins.size(), job.fpr, left_out);
  std::ranges::sort(margins, std::greater{});
  const double needed = margins[*stats::allowed_above(margins.size(), job.fpr, kConfidence)];
  const double shift =
      needed > 0 ? needed + 1e-9 : 0;  // So that rounding cannot flag the essay that sets it.
  for (stats::Band& band : thresholds.bands) {
    band.keep_human_scores(margins);
    for (double& score : band.human_scores) score += band.machine_above;
    band.machine_above += shift;
    band.fpr_bound = job.fpr;
  }

  stats::raise_passage_margin(thresholds, observations,
                              {.fpr = job.fpr, .passage_fpr = std::min(2 * job.fpr, (1 + job.fpr) / 2)});
  const auto above = [&](double margin) {
    return std::ranges::count_if(margins, [&](double one) { return one > margin; });
  };
  Json summary{{"essays", margins.size()},
               {"shortest_words", shortest_words},
               {"longest_words", thresholds.longest_words},
               {"left_out", left_out},
               {"flagged_before", above(0)},
               {"flagged_now", above(shift)},
               {"raised_by", shift},
               {"fpr_bound", job.fpr},
               {"confidence", kConfidence}};
  Json manifest = bundle.manifest();
  manifest["thresholds"] = thresholds;
  manifest["calibrated"] = summary;
  for (size_t i = 0; i < bundle.members().size(); ++i)
    writer.add_member(manifest["members"][i].at("name"), bundle.members()[i], false);
  write_copy(writer, bundle, manifest, corpus::fingerprints(essays));
  log::info(std::format("wrote {0}; score with --model {0}", job.out.string()));
  return summary;
}

}  // namespace detect::experiment
