#include "experiment/bench/workshop.hpp"

#include <deque>
#include <format>
#include <set>

#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/corpus/records.hpp"
#include "detect/detectors/cached.hpp"
#include "detect/experiment/model.hpp"
#include "detect/experiment/score_file.hpp"
#include "detect/experiment/train.hpp"
#include "detect/nn/cost.hpp"
#include "detect/store/hub.hpp"

#include "detect/text/unicode.hpp"
#include "experiment/bench/usage.hpp"
#include "experiment/fusion_bundle.hpp"

namespace detect::experiment {
namespace {

Config with_seed(const DetectorDesign& detector, uint64_t seed) {
  Config config = *detector.config;
  if (!detector.own_seed) config.seed = seed;
  config.seed += detector.seed_shift;
  return config;
}

// What an option names counts by its contents: a file, a model's folder, the shipped parser, or a commit on
// the hub.
std::string named_contents(const Json& options) {
  std::string contents;
  const auto add_files = [&](const fs::path& path) {
    if (fs::is_regular_file(path)) contents += store::file_checksum(path);
    if (!fs::is_directory(path)) return;
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
      if (fs::is_regular_file(file)) contents += store::file_checksum(file);
    }
  };
  for (const auto& [key, value] : options.items()) {
    if (value.is_object()) contents += named_contents(value);
    if (!value.is_string()) continue;
    const std::string name = value;
    if (key == "parser") add_files(name.empty() ? store::shipped_models() / "parser" : fs::path(name));
    if (name.empty() || (key != "base" && key != "observer" && key != "variants" && key != "start")) continue;
    if (fs::exists(name)) {
      add_files(name);
    } else {
      contents += store::Hub::from_environment().cached_commit(
          name, options.at(key == "base" ? "revision" : "observer_revision"));
    }
  }
  return contents;
}

std::string tutors_of(const Config& config) {
  std::string hashes;
  for (const std::string& model : {config.hard_negatives.model, config.distill.model})
    hashes += model.empty() ? "" : open_bundle(model).hash();
  return hashes;
}

// One that left a value out is asked about that value's texts, and about people's.
std::vector<corpus::Document> test_texts(const DetectorDesign& detector,
                                         const std::vector<corpus::Document>& all,
                                         std::vector<size_t>& places) {
  for (size_t i = 0; i < all.size(); ++i) {
    if (corpus::matches(all[i], detector.tested_on) &&
        (all[i].label() == corpus::Label::human || corpus::matches(all[i], detector.left_out)))
      places.push_back(i);
  }
  return fusion::pick(all, places);
}

size_t count_words(const std::vector<corpus::Document>& documents) {
  size_t words = 0;
  for (const corpus::Document& document : documents) words += text::find_words(document.text).size();
  return words;
}

detectors::Cost scoring_cost(const store::Bundle& bundle) {
  if (bundle.members().empty())
    return detectors::find_kind(bundle.manifest().at("kind")).cost(bundle.manifest().at("options"));
  detectors::Cost sum;
  for (const store::Bundle& member : bundle.members()) {
    const detectors::Cost cost = scoring_cost(member);
    sum.scoring_operations += cost.scoring_operations;
    sum.seconds += cost.seconds;
  }
  return sum;
}

}  // namespace

fs::path Workshop::bundle_path(const Config& config) const {
  const Json parts{config,
                   named_contents(config.options) + tutors_of(config),
                   splits_.hashes["train"],
                   splits_.hashes["validation"],
                   runtime_.precision,
                   runtime_.device == "cpu",
                   version()};
  return cache_ / "models" / std::format("{}-{}", config.kind, hash_hex(parts.dump()));
}

// A run that shares the cache may be training it already.
void Workshop::train_once(const Config& config, const fs::path& path) const {
  if (fs::exists(path)) return;
  const fs::path turn = cache_ / "locks" / path.filename();
  fs::create_directories(turn);
  const FolderLock lock(turn);
  if (fs::exists(path)) return;
  std::vector<corpus::Document> documents = splits_.train;
  documents.insert(documents.end(), splits_.validation.begin(), splits_.validation.end());
  train_on(std::move(documents), config, path, runtime_, cache_);
}

Run Workshop::run(const DetectorDesign& detector, uint64_t seed) const {
  if (!detector.scores.empty()) {
    ScoreFile file(detector.scores);
    file.calibrate(splits_.validation);
    return {file.claim_all(splits_.test),
            file.claim_all(splits_.validation),
            {{"checksum", store::file_checksum(corpus::locate(detector.scores))}}};
  }
  const std::string path = detector.config ? bundle_path(with_seed(detector, seed)).string() : detector.model;
  if (detector.config) train_once(with_seed(detector, seed), path);
  const store::Bundle bundle = open_bundle(path);
  Model model(bundle, runtime_, {cache_});
  model.skip_passages();
  Run run{Outcomes(splits_.test.size(), {.missing = true}),
          outcomes_of(model, splits_.validation),
          {{"model", model.signature()}},
          {bundle.folder()}};
  std::vector<size_t> places;
  const Outcomes tested = outcomes_of(model, test_texts(detector, splits_.test, places));
  for (size_t i = 0; i < places.size(); ++i) run.test[places[i]] = tested[i];
  if (!detector.family.empty()) run.fitted["options"] = bundle.manifest().at("options");
  for (const char* key : {"base", "base_checksum", "observer", "mask", "history"}) {
    if (const Json& fitted = bundle.manifest().at("fitted"); fitted.contains(key))
      run.fitted[key] = fitted[key];
  }
  return run;
}

void Workshop::save(const FusionDesign& fusion, const Run& run, const fs::path& out) const {
  std::vector<NamedBundle> members;
  for (const auto& member : run.fitted.at("members").items())
    members.push_back({member.key(), store::Bundle(run.bundles.at(members.size()))});
  const Config config{.kind = "fusion",
                      .preprocessing = shared_preprocessing(members, {}),
                      .options = fusion.options.get<fusion::FusionOptions>()};
  store::BundleWriter writer(out);
  for (const auto& [name, bundle] : members) writer.add_member(name, bundle, false);
  writer.add_fingerprints({}, corpus::fingerprints(splits_.validation));
  write_fusion(writer, config, run.fit, splits_.validation, runtime_, cache_);
  log::info("wrote " + out.string());
}

Usage Workshop::usage(const fs::path& bundle) const {
  return measure_usage(store::Bundle(bundle), splits_.test, runtime_);
}

size_t Workshop::unscored_words(const DetectorDesign& detector,
                                const std::optional<store::Bundle>& bundle) const {
  std::vector<size_t> places;
  const auto test = test_texts(detector, splits_.test, places);
  if (!bundle) return count_words(splits_.validation) + count_words(test);
  const corpus::Preprocessing preprocessing = bundle->manifest().at("preprocessing");
  std::deque<text::Prose> texts;
  std::vector<detectors::Passages> documents;
  for (const auto* part : {&splits_.validation, &test}) {
    for (const corpus::Document& document : *part) {
      corpus::Prepared prepared = corpus::prepare(document.text, preprocessing);
      if (prepared.status == corpus::Status::ok)
        documents.push_back(
            texts.emplace_back(std::move(prepared.prose)).passages(preprocessing.passage_words));
    }
  }
  return detectors::count_uncached_words(cache_, *bundle, runtime_, documents);
}

std::vector<std::pair<std::string, double>> Workshop::steps(const DetectorDesign& detector,
                                                            uint64_t seed) const {
  if (!detector.scores.empty()) return {};
  static const double scoring_speed = nn::operations_per_second(runtime_, false);
  static const double training_speed = nn::operations_per_second(runtime_, true);
  const std::string path = detector.config ? bundle_path(with_seed(detector, seed)).string() : detector.model;
  std::optional<store::Bundle> bundle;
  if (!detector.config || fs::exists(path)) bundle = open_bundle(path);
  detectors::Cost cost{.seconds = NAN};
  try {
    cost = bundle ? scoring_cost(*bundle)
                  : detectors::find_kind(detector.config->kind).cost(detector.config->options);
  } catch (const store::DownloadError& error) {
    log::warn(error.what());
  }
  const double scoring = cost.scoring_operations / scoring_speed + cost.seconds;
  std::vector<std::pair<std::string, double>> steps;
  if (detector.config) {
    constexpr double kReadingSeconds = 1e-6;
    const double crops = detector.config->data.value("crops", 0.0);
    const double words =
        count_words(splits_.train) * (crops > 0 ? crops / std::max<size_t>(splits_.train.size(), 1) : 1);
    const double training = cost.training_operations / training_speed + cost.training_passes * scoring +
                            cost.seconds + kReadingSeconds;
    steps.emplace_back("train", bundle ? 0 : words * training);
  }
  steps.emplace_back("score", unscored_words(detector, bundle) * scoring);
  return steps;
}

}  // namespace detect::experiment
