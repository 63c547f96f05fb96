#pragma once

#include "detect/base/files.hpp"
#include "detect/corpus/dataset.hpp"
#include "detect/stats/thresholds.hpp"

namespace detect::experiment {

struct AugmentOptions {
  double share = 0;               // Of the training texts, those that get an attacked copy.
  Json attacks = Json::object();  // From each one's name to its options.
};
DETECT_JSON_FIELDS(AugmentOptions, share, attacks)

// The human training texts that a model scores highest are drawn more often.
struct HardNegativeOptions {
  std::string model;
  double share = 0.1;
  double weight = 4;
};
DETECT_JSON_FIELDS(HardNegativeOptions, model, share, weight)

// An encoder learns a blend of each text's label and a teacher's probability.
struct DistillOptions {
  std::string model;
  double share = 0.5;  // The teacher's.
};
DETECT_JSON_FIELDS(DistillOptions, model, share)

// What `train` and `fuse` are told. See docs/training.md.
struct Config {
  std::string kind;
  uint64_t seed = 0;
  corpus::Preprocessing preprocessing;
  Json data = Json::object();
  AugmentOptions augment;
  HardNegativeOptions hard_negatives;
  DistillOptions distill;
  std::string calibration = "platt";  // Or none, for a score that is log-odds already.
  stats::ThresholdOptions thresholds;
  Json options = Json::object();  // The kind's own.
};
DETECT_JSON_FIELDS(Config, kind, seed, preprocessing, data, augment, hard_negatives, distill, calibration,
                   thresholds, options)

// Reads a file on top of the one that it "extends". Its relative paths are taken from its own folder.
// configs/NAME is the shipped one, where the working folder has none.
Json read_config(const fs::path& file);

Config parse_config(const Json& given);  // Throws UsageError.

}  // namespace detect::experiment
