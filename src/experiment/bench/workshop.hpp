#pragma once

#include "detect/nn/types.hpp"
#include "detect/store/bundle.hpp"
#include "experiment/bench/splits.hpp"

namespace detect::experiment {

// Trains and scores an experiment's detectors, and keeps both in a cache by content.
class Workshop {
 public:
  Workshop(const Splits& splits, nn::Runtime runtime, fs::path cache)
      : splits_(splits), runtime_(std::move(runtime)), cache_(std::move(cache)) {}

  Run run(const DetectorDesign& detector, uint64_t seed) const;

  void save(const FusionDesign& fusion, const Run& run, const fs::path& out) const;  // As a bundle.
  Usage usage(const fs::path& bundle) const;
  // What `run` has left to do. Each step has rough seconds, 0 if it is cached, or NaN if its model cannot be
  // had.
  std::vector<std::pair<std::string, double>> steps(const DetectorDesign& detector, uint64_t seed) const;

 private:
  fs::path bundle_path(const Config& config) const;
  void train_once(const Config& config, const fs::path& path) const;
  size_t unscored_words(const DetectorDesign& detector, const std::optional<store::Bundle>& bundle) const;

  const Splits& splits_;
  nn::Runtime runtime_;
  fs::path cache_;
};

}  // namespace detect::experiment
