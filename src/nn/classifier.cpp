#include <numeric>

#include "nn/encoder.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {

std::vector<float> Classifier::logits(std::span<const Sequence> sequences) const {
  std::vector<float> means;
  for (const auto& some : all_logits(sequences))
    means.push_back(std::accumulate(some.begin(), some.end(), 0.0) / some.size());
  return means;
}

std::unique_ptr<Classifier> load_classifier(const fs::path& folder, const Runtime& runtime,
                                            const Sequence& warm_up, int machine_label) {
  const Architecture architecture = read_encoder_config(folder);
  const Weights weights(folder);
  const Builder builder = make_builder(runtime, weights);
  auto classifier = std::make_unique<Encoder<Classifier>>(
      Batcher(architecture, runtime), ClassifierNetwork(architecture, {builder, builder}, builder), warm_up,
      machine_label);
  weights.release_pages();
  return classifier;
}

void require_classifier(const fs::path& folder) { read_encoder_config(folder); }

}  // namespace detect::nn
