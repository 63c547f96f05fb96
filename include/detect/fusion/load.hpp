#pragma once

#include "detect/detectors/kinds.hpp"

namespace detect::fusion {

// The detector that a bundle holds: one method, or a fusion of its members.
std::unique_ptr<detectors::Detector> load_detector(const store::Bundle& bundle, const nn::Runtime& runtime);

}  // namespace detect::fusion
