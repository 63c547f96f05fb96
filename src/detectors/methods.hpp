#pragma once

#include "detect/detectors/kinds.hpp"

namespace detect::detectors {

Kind encoder_kind();
std::vector<Kind> curvature_kinds();
std::vector<Kind> perturbation_kinds();
Kind probe_kind();
Kind published_kind();
Kind stylometry_kind();
Kind tfidf_svm_kind();

template <class Method>
std::unique_ptr<Detector> load_as(const store::Bundle& bundle, const nn::Runtime& runtime) {
  return std::make_unique<Method>(bundle, runtime);
}

inline Passages passages_of(std::span<const corpus::Sample> samples) {
  Passages passages;
  for (const auto& sample : samples) passages.push_back(sample.passage);
  return passages;
}

inline std::vector<bool> labels_of(std::span<const corpus::Sample> samples) {
  std::vector<bool> machine;
  for (const auto& sample : samples) machine.push_back(sample.example->machine);
  return machine;
}

}  // namespace detect::detectors
