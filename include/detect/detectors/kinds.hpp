#pragma once

#include <functional>
#include <memory>

#include "detect/corpus/sampling.hpp"
#include "detect/detectors/detector.hpp"
#include "detect/nn/team.hpp"
#include "detect/nn/types.hpp"
#include "detect/store/bundle.hpp"

namespace detect::detectors {

struct Training {
  const corpus::Dataset& data;
  const corpus::Sampler& sampler;
  nn::Runtime runtime;
  uint64_t seed;
  fs::path folder;       // For the bundle's files.
  fs::path checkpoints;  // Outlives an interrupted run.
  std::string run;       // A hash of the config and the data: a checkpoint of another run is not resumed.
  nn::Team team;         // Only its first process writes. The others' folders are that one's.
};

// Roughly what a method spends on each word.
struct Cost {
  double scoring_operations = 0;  // In networks.
  double training_operations = 0;
  double training_passes = 0;  // How often fitting scores its training texts.
  double seconds = 0;          // Outside networks.
};

// One method of detection.
struct Kind {
  std::string name;
  // Checks a config's "options", and fills in the defaults. Throws UsageError.
  std::function<Json(const Json& options)> complete;
  // Writes its files, and returns what the manifest keeps under "fitted".
  Json (*fit)(const Json& options, const Training& training);
  std::unique_ptr<Detector> (*load)(const store::Bundle& bundle, const nn::Runtime& runtime);
  Cost (*cost)(const Json& options);
};

void download_base_model(const store::Bundle& bundle);  // If it names one.

const Kind& find_kind(const std::string& name);  // Throws UsageError.

}  // namespace detect::detectors
