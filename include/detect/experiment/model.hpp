#pragma once

#include <functional>

#include "detect/corpus/preprocessing.hpp"
#include "detect/detectors/cached.hpp"
#include "detect/detectors/stretches.hpp"
#include "detect/experiment/score_row.hpp"
#include "detect/stats/calibration.hpp"

namespace detect::experiment {

std::string_view version();

// A shipped model's name, a bundle's folder, or a published classifier's hub id or folder, with ":LABEL" if
// its labels' names do not tell which means machine.
store::Bundle open_bundle(const std::string& model);

// A loaded bundle: documents in, score rows out.
class Model {
 public:
  // Runs the bundle's self-test. With a `cache`, it keeps its scores there, and loads once it lacks one.
  Model(const store::Bundle& bundle, const nn::Runtime& runtime, const detectors::Cache& cache = {});

  std::vector<ScoreRow> score(std::span<const corpus::Document> documents) const;
  void leave_out(std::string prompt);  // Throws UsageError if the bundle reads texts whole.

  void skip_passages() { with_passages_ = false; }  // For callers that want scores alone.
  void run_all_members() { detector_->run_all_members(); }
  const stats::Thresholds& thresholds() const { return thresholds_; }
  const std::string& signature() const { return signature_; }

 private:
  void fill(ScoreRow& row, const corpus::Document& document, const corpus::Prepared& prepared,
            std::span<const detectors::Stretch> stretches, const detectors::Score& score) const;

  corpus::Preprocessing preprocessing_;
  stats::Calibration calibration_;
  stats::Thresholds thresholds_;
  std::vector<std::pair<std::string, stats::Calibration>> branches_;
  std::unique_ptr<detectors::Detector> detector_;
  std::string signature_;
  std::string prompt_;
  bool with_passages_ = true;
};

size_t batch_bytes();  // How much text to give `score` at once, so that every thread has work.

// With progress shown.
Outcomes outcomes_of(const Model& model, std::span<const corpus::Document> documents);
std::vector<ScoreRow> rows_of(const Model& model, std::span<const corpus::Document> documents);

}  // namespace detect::experiment
