#include "experiment/finishing.hpp"

#include <format>

#include "detect/base/log.hpp"
#include "detect/base/progress.hpp"
#include "detect/experiment/model.hpp"
#include "detect/fusion/weights.hpp"
#include "detect/learn/logistic.hpp"
#include "experiment/loading.hpp"

namespace detect::experiment {

Json start_manifest(const Config& config) {
  Json data = config.data;
  data.erase("paths");
  data.erase("columns");
  Json manifest{{"kind", config.kind},
                {"detect_version", version()},
                {"seed", config.seed},
                {"preprocessing", config.preprocessing},
                {"options", config.options},
                {"data", data},
                {"threshold_options", config.thresholds}};
  if (config.augment.share > 0) manifest["augment"] = config.augment;
  if (!config.hard_negatives.model.empty()) manifest["hard_negatives"] = config.hard_negatives;
  if (!config.distill.model.empty()) manifest["distill"] = config.distill;
  return manifest;
}

std::vector<stats::Observation> observe(const detectors::Detector& detector,
                                        std::span<const corpus::Example> examples, const Config& config) {
  const size_t passage_words = config.preprocessing.passage_words;
  std::vector<stats::Observation> observations;
  in_chunks(examples, 256, "validating", [&](std::span<const corpus::Example> some) {
    std::vector<detectors::Passages> documents;
    for (const auto& example : some) documents.push_back(example.prose.passages(passage_words));
    const auto scores = detector.score(documents);
    std::vector<size_t> humans;
    for (size_t i = 0; i < some.size(); ++i) {
      if (!some[i].machine && std::isfinite(scores[i].value)) humans.push_back(i);
    }
    const auto stretches = score_stretches(detector, fusion::pick(documents, humans),
                                           fusion::pick(scores, humans), passage_words);
    for (size_t i = 0, next = 0; i < some.size(); ++i) {
      if (!std::isfinite(scores[i].value)) continue;
      auto& seen = observations.emplace_back(scores[i].value, some[i].machine, some[i].prose.words(),
                                             some[i].document.tag(config.thresholds.domain_tag));
      if (seen.machine) continue;
      for (const auto& [passage, score] : stretches[next++]) seen.passages.push_back({score, passage.words});
    }
  });
  return observations;
}

void fit_decisions(std::span<const stats::Observation> validation, const Config& config, Json& manifest) {
  const stats::ThresholdOptions& options = config.thresholds;
  std::vector<stats::Scored> scored;
  for (const auto& seen : validation) scored.push_back({seen.score, seen.machine});
  const size_t machines = std::ranges::count(scored, true, &stats::Scored::machine);
  corpus::require_both_classes(scored.size() - machines, machines,
                               "what could be scored of the validation data");
  const stats::Calibration calibration =
      config.calibration == "platt" ? learn::fit_platt(scored) : stats::Calibration{};
  const stats::Thresholds thresholds = stats::fit_thresholds(validation, options, calibration);
  const stats::Roc roc(scored);
  manifest["calibration"] = calibration;
  manifest["thresholds"] = thresholds;
  manifest["validation"] = {{"human", scored.size() - machines},
                            {"machine", machines},
                            {"auroc", roc.area()},
                            {"tpr_at_1pct_fpr", roc.tpr_at(0.01)}};
  log::info(std::format("on {} validation texts: AUROC {:.4f}, TPR at 1% FPR {:.1f}%", scored.size(),
                        roc.area(), 100 * roc.tpr_at(0.01)));
  if (roc.area() < 0.55) log::warn("this is no better than chance: do not rely on its verdicts");
  const auto has_domain = [](const stats::Observation& seen) { return !seen.domain.empty(); };
  if (options.domain_tag != stats::ThresholdOptions{}.domain_tag &&
      std::ranges::none_of(validation, has_domain)) {
    log::warn(std::format(R"(no validation text has the tag "{}", so no worst domain was sought)",
                          options.domain_tag));
  }
  if (const stats::Band& band = thresholds.bands[0]; band.fpr_bound > options.fpr) {
    log::warn(
        std::format("{} human validation texts bound the false-positive rate at {:.3g}% only; {:g}% takes {}",
                    band.human_texts, 100 * band.fpr_bound, 100 * options.fpr,
                    stats::texts_needed(options.fpr, options.confidence)));
  }
}

void publish(store::BundleWriter& writer, Json manifest, const nn::Runtime& runtime) {
  if (manifest["kind"] != "fusion") manifest["self_test"] = make_self_test(writer.seal(manifest), runtime);
  writer.seal(manifest);
  writer.commit();
}

}  // namespace detect::experiment
