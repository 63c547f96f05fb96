#pragma once

#include "detect/experiment/config.hpp"
#include "detect/nn/types.hpp"

namespace detect::experiment {

// Fits one detector on the training data, its calibration and thresholds on the validation data, and
// writes the bundle.
void train(Config config, const fs::path& out, const nn::Runtime& runtime);

}  // namespace detect::experiment
