#pragma once

#include "detect/experiment/config.hpp"
#include "detect/nn/team.hpp"
#include "detect/nn/types.hpp"

namespace detect::experiment {

// Fits one detector on the training data, its calibration and thresholds on the validation data, and
// writes the bundle. A team can train an encoder.
void train(Config config, const fs::path& out, const nn::Runtime& runtime, const nn::Team& team = {});

// The same on documents in hand. If a `cache` is named, the validation scores are kept there.
void train_on(std::vector<corpus::Document> documents, Config config, const fs::path& out,
              const nn::Runtime& runtime, const fs::path& cache);

}  // namespace detect::experiment
