#pragma once

#include "detect/base/json.hpp"
#include "detect/detectors/detector.hpp"
#include "detect/stats/calibration.hpp"

// A few texts and their scores, kept in a bundle, so that a machine that computes wrongly says so.
namespace detect::experiment {

Json make_self_test(const detectors::Detector& detector);
void run_self_test(const detectors::Detector& detector, const Json& cases,
                   const stats::Calibration& calibration, const std::string& bundle);  // Throws Error.

}  // namespace detect::experiment
