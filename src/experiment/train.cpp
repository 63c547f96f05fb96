#include "detect/experiment/train.hpp"

#include <cmath>
#include <format>

#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "experiment/adaptation.hpp"
#include "experiment/augmentation.hpp"
#include "experiment/finishing.hpp"
#include "experiment/loading.hpp"
#include "experiment/parser_training.hpp"
#include "experiment/tutoring.hpp"

namespace detect::experiment {
namespace {

std::vector<uint64_t> fingerprints(const std::vector<corpus::Example>& examples) {
  std::vector<uint64_t> all(examples.size());
  std::ranges::transform(examples, all.begin(), &corpus::Example::fingerprint);
  return all;
}

std::string run_hash(const Json& manifest, const corpus::Dataset& data) {
  std::string contents = manifest.dump();
  for (const auto* part : {&data.train, &data.validation}) {
    for (const auto& example : *part)
      contents += std::format("{:x}{:d}", example.fingerprint, example.machine);
  }
  return hash_hex(contents);
}

void require_both_classes(const std::vector<corpus::Example>& examples, std::string_view part) {
  const size_t machines = std::ranges::count(examples, true, &corpus::Example::machine);
  corpus::require_both_classes(examples.size() - machines, machines, part);
}

using ReadDocuments = std::function<std::vector<corpus::Document>(const corpus::DataOptions&)>;

// The config and the output are checked before the documents are read.
void train_detector(const ReadDocuments& read, Config config, const fs::path& out, const nn::Runtime& runtime,
                    const fs::path& cache, const nn::Team& team = {}) {
  const detectors::Kind& kind = detectors::find_kind(config.kind);
  config.options = kind.complete(config.options);
  const corpus::DataOptions data_options = corpus::parse_data_options(config.data);
  const Augmentation augmentation(config.augment, runtime);
  const Tutoring tutoring(config, runtime);
  std::optional<store::BundleWriter> writer;
  if (team.leads()) writer.emplace(out);

  corpus::Dataset data =
      corpus::split_examples(corpus::choose_examples(read(data_options), data_options, config.preprocessing),
                             data_options, config.seed);
  require_both_classes(data.train, "the training data");
  require_both_classes(data.validation, "the validation data");
  std::vector<uint64_t> trained_on = fingerprints(data.train);
  for (const store::Bundle& teacher : tutoring.teachers())
    std::ranges::copy(teacher.trained_on(), std::back_inserter(trained_on));
  tutoring.apply_to(data.train);
  augmentation.add_to(data.train, config.preprocessing, config.seed);
  const corpus::Sampler sampler(data_options, config.preprocessing, config.seed);
  data.validation = sampler.for_validation(std::move(data.validation));
  log::info(std::format("training {} on {} texts, validating on {}", kind.name, data.train.size(),
                        data.validation.size()));

  Json manifest = start_manifest(config);
  const store::BundleWriter::Places places(out);
  manifest["fitted"] = kind.fit(config.options, {data, sampler, runtime, config.seed, places.work,
                                                 places.checkpoints, run_hash(manifest, data), team});
  if (!writer) return;
  writer->add_fingerprints(trained_on, fingerprints(data.validation));
  // The saved weights are the ones calibrated, since storing them in 8 bits moves the scores a little.
  const auto observations =
      observe(*load_tested(writer->seal(manifest), runtime, {cache}), data.validation, config);
  fit_decisions(observations, config, manifest);
  publish(*writer, manifest, runtime);
  log::info("wrote " + out.string());
}

}  // namespace

void train(Config config, const fs::path& out, const nn::Runtime& runtime, const nn::Team& team) {
  if (config.kind == "parser") return train_parser(std::move(config), out);
  if (config.kind == "adaptation") return adapt(std::move(config), out, runtime);
  const auto read = [](const corpus::DataOptions& options) {
    return corpus::read_data(options.paths, options.columns);
  };
  train_detector(read, std::move(config), out, runtime, {}, team);
}

void train_on(std::vector<corpus::Document> documents, Config config, const fs::path& out,
              const nn::Runtime& runtime, const fs::path& cache) {
  train_detector([&](const corpus::DataOptions&) { return std::move(documents); }, std::move(config), out,
                 runtime, cache);
}

}  // namespace detect::experiment
