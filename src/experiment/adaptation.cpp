#include "experiment/adaptation.hpp"

#include <format>
#include <numeric>

#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/experiment/model.hpp"
#include "detect/experiment/train.hpp"
#include "detect/stats/metrics.hpp"
#include "experiment/finishing.hpp"
#include "experiment/loading.hpp"

namespace detect::experiment {
namespace {

struct AdaptationOptions {
  std::string model = "default";
  Json encoder = Json::object();  // Replaces keys of the options that its encoder was trained with.
  Json probe = Json::object();
};
DETECT_JSON_FIELDS(AdaptationOptions, model, encoder, probe)

size_t find_encoder(const store::Bundle& model) {
  const auto found = std::ranges::find(model.members(), "encoder", [](const store::Bundle& member) {
    return member.manifest().at("kind").get<std::string>();
  });
  require_option(found != model.members().end(), "options.model",
                 "a fusion with an encoder among its members, as default and lite are");
  return found - model.members().begin();
}

// The fusion's weights fit the old member's calibration, so the new one keeps that.
store::Bundle train_further(const store::Bundle& member, Config config, const AdaptationOptions& options,
                            const store::BundleWriter& writer, const nn::Runtime& runtime) {
  config.kind = member.manifest().at("kind");
  config.preprocessing = member.manifest().at("preprocessing");
  config.options = member.manifest().at("options");
  const bool is_encoder = config.kind == "encoder";
  const char* source = is_encoder ? "base" : "start";
  config.options[source] = member.folder().string();
  // A head's first rates would make it forget.
  config.options.update(is_encoder ? Json{{"revision", "main"}}
                                   : Json{{"epochs", 2}, {"learning_rate", 1e-3}, {"weight_decay", 0}});
  config.options.update(is_encoder ? options.encoder : options.probe);
  const fs::path out = writer.checkpoints() / member.hash();
  train(config, out / "trained", runtime);
  const store::Bundle trained(out / "trained");
  Json manifest = trained.manifest();
  manifest["calibration"] = member.manifest().at("calibration");
  manifest["options"][source] = member.name();
  store::BundleWriter copy(out / config.kind);
  copy.add_files_of(trained);
  publish(copy, manifest, runtime);
  return store::Bundle(out / config.kind);
}

// Of each human text's score above its threshold. The rise is the largest of that of the mean over all, over
// the top half, and so on down to the top five, since the few texts near the threshold are noisy; and it
// flags no more of them.
double rise_of(std::vector<double> before, std::vector<double> after) {
  for (auto* margins : {&before, &after}) std::ranges::sort(*margins, std::greater{});
  const size_t flagged = std::ranges::count_if(before, [](double margin) { return margin > 0; });
  double rise = flagged < after.size() ? std::max(after[flagged] + 1e-9, 0.0) : 0;
  for (size_t top = before.size(); top >= 5; top /= 2)
    rise = std::max(rise, (std::accumulate(after.begin(), after.begin() + top, 0.0) -
                           std::accumulate(before.begin(), before.begin() + top, 0.0)) /
                              top);
  return rise;
}

Json flagged_shares(std::span<const stats::Observation> observations, const stats::Thresholds& thresholds) {
  stats::Confusion confusion;
  for (const stats::Observation& seen : observations)
    confusion.add(seen.machine, thresholds.verdict(seen.score, seen.words) == stats::Verdict::likely_machine);
  return {{"human", confusion.false_positive_rate()}, {"machine", confusion.recall()}};
}

std::vector<double> human_margins(std::span<const stats::Observation> observations,
                                  const stats::Thresholds& thresholds) {
  std::vector<double> scores;
  for (const stats::Observation& seen : observations) {
    if (!seen.machine) scores.push_back(seen.score - thresholds.band(seen.words).machine_above);
  }
  return scores;
}

}  // namespace

void adapt(Config config, const fs::path& out, const nn::Runtime& runtime) {
  constexpr size_t kLeastHumans = 30;
  const auto options = parse_options<AdaptationOptions>(config.options, "options");
  const store::Bundle model = open_bundle(options.model);
  const size_t place = find_encoder(model);
  store::BundleWriter writer(out);
  writer.require_apart(model);
  const corpus::DataOptions data = corpus::parse_data_options(config.data);
  config.preprocessing = model.members()[place].manifest().at("preprocessing");
  const auto validation =
      corpus::split_examples(
          corpus::choose_examples(corpus::read_data(data.paths, data.columns), data, config.preprocessing),
          data, config.seed)
          .validation;
  if (const size_t humans = std::ranges::count(validation, false, &corpus::Example::machine);
      humans < kLeastHumans)
    throw Error(
        std::format("{} human texts are left to check the false positives on, and it takes {}; add texts "
                    "that people wrote",
                    humans, kLeastHumans));

  Json manifest = model.manifest();
  for (size_t i = 0; i < model.members().size(); ++i) {
    const store::Bundle& member = model.members()[i];
    const bool learns = i == place || member.manifest().at("kind") == "probe";
    writer.add_member(manifest["members"][i].at("name"),
                      learns ? train_further(member, config, options, writer, runtime) : member, false);
  }
  writer.add_fingerprints({}, model.validated_on());
  const auto before = observe(*load_tested(model, runtime, {writer.checkpoints()}), validation, config);
  const auto after =
      observe(*load_tested(writer.seal(manifest), runtime, {writer.checkpoints()}), validation, config);

  const stats::Thresholds old = manifest.at("thresholds");
  stats::Thresholds raised = old;
  const auto margins = human_margins(after, old);
  const double rise = rise_of(human_margins(before, old), margins);
  for (stats::Band& band : raised.bands) {
    band.machine_above += rise;
    band.fpr_bound =
        std::max(band.fpr_bound, stats::supported_fpr(margins.size(), config.thresholds.confidence));
    band.human_scores.clear();  // They were another model's.
  }
  manifest["thresholds"] = raised;
  for (const char* stale : {"calibrated", "validation", "self_test"}) manifest.erase(stale);
  manifest["adapted"] = {{"from", model.hash()},
                         {"validation_texts", validation.size()},
                         {"raised_by", rise},
                         {"flagged_before", flagged_shares(before, old)},
                         {"flagged_now", flagged_shares(after, raised)}};
  publish(writer, manifest, runtime);
  log::info(std::format("wrote {}: {}", out.string(), manifest["adapted"].dump()));
}

}  // namespace detect::experiment
