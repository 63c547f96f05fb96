#pragma once

#include <memory>

#include "detect/corpus/shard.hpp"
#include "detect/experiment/results.hpp"
#include "detect/nn/types.hpp"
#include "detect/store/bundle.hpp"

namespace detect::experiment {

// How many of the texts are among `fitted`, or among those that the bundles were trained or validated on.
// Unless `allowed`, any at all is an Error.
size_t count_fitted_on(std::span<const corpus::Document> texts, std::vector<uint64_t> fitted,
                       std::span<const store::Bundle> bundles, bool allowed);

// The versions, the device and what each run fitted, for Results::record.
Json describe_run(const Bench& bench, const nn::Runtime& runtime);

// Making one reads the data and checks the whole config, so that no mistake waits for the long work.
class Experiment {
 public:
  Experiment(const Json& config, const nn::Runtime& runtime, const fs::path& cache, bool allow_fitted);
  ~Experiment();

  const std::string& title() const;
  std::vector<std::string> inputs() const;    // The data and the score files.
  Table plan() const;                         // The steps, with rough times.
  void run_steps(corpus::Shard shard) const;  // Trains and scores its share of them, into the cache.
  std::pair<Bench, Results> run(const fs::path& bundles) const;  // The fusions to save go in that folder.

 private:
  struct Parts;
  std::unique_ptr<const Parts> parts_;
};

}  // namespace detect::experiment
