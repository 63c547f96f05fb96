#pragma once

#include "detect/nn/classifier.hpp"
#include "nn/backend.hpp"
#include "nn/core/network.hpp"
#include "nn/core/optimizer.hpp"

namespace detect::nn {

// The part of Classifier that a Trainer shares.
template <class Face>
class Encoder : public Face {
 public:
  Encoder(Batcher batcher, ClassifierNetwork network, const Sequence& warm_up, int64_t machine_label = 1)
      : batcher(std::move(batcher)), network(std::move(network)), machine_label(machine_label) {
    const at::NoGradGuard no_gradients;
    this->network.warm_up(this->batcher.warm_up(warm_up));
  }

  size_t max_tokens() const override { return batcher.architecture.max_tokens(); }

  bool labels_tokens() const override { return batcher.architecture.per_token; }

  std::vector<std::vector<float>> all_logits(std::span<const Sequence> sequences) const override {
    std::vector<std::vector<float>> all(sequences.size());
    batcher.for_each(sequences, [&](const Batch& batch, std::span<const size_t> indices) {
      const std::vector<float> found = to_vector(machine_logit(network.logits(batch), machine_label));
      const auto start = [&](size_t i) { return found.begin() + (labels_tokens() ? batch.offsets[i] : i); };
      for (size_t i = 0; i < indices.size(); ++i) all[indices[i]].assign(start(i), start(i + 1));
    });
    return all;
  }

 protected:
  Batcher batcher;
  ClassifierNetwork network;
  int64_t machine_label;
};

}  // namespace detect::nn
