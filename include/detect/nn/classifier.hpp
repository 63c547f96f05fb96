#pragma once

#include <memory>
#include <span>

#include "detect/base/files.hpp"
#include "detect/nn/team.hpp"
#include "detect/nn/types.hpp"

namespace detect::nn {

// A network with a classification head, from a model's folder.
class Classifier {
 public:
  virtual ~Classifier() = default;

  virtual size_t max_tokens() const = 0;
  virtual bool labels_tokens() const = 0;
  // The log-odds of machine: one for each sequence, or if it labels tokens, one for each of them. Any number
  // may be given.
  virtual std::vector<std::vector<float>> all_logits(std::span<const Sequence> sequences) const = 0;
  std::vector<float> logits(std::span<const Sequence> sequences) const;  // Each sequence's mean.
};

// `runtime` is resolved. `warm_up` is ordinary text, from which int8 products learn their inputs' ranges.
std::unique_ptr<Classifier> load_classifier(const fs::path& folder, const Runtime& runtime,
                                            const Sequence& warm_up, int machine_label = 1);
void require_classifier(
    const fs::path& folder);  // Reads config.json alone. Throws Error, naming the architecture.

struct TrainerOptions {
  int labels = 1;
  int frozen_layers = 0;  // With any, the embeddings are frozen too.
  double dropout = 0;
  double weight_decay = 0;
  uint64_t seed = 0;
  bool per_token = false;
  bool linear_head = false;
  double ranking_weight = 0;
  Team team;
};

class Trainer : public Classifier {
 public:
  // One step on one batch; returns its loss. The seed and `number` fix the dropout, so runs resume exactly.
  // `machine` has a label for each of `all_logits`, end to end. Every process of a team is given the whole
  // batch.
  virtual double step(uint64_t number, std::span<const Sequence> batch, const std::vector<float>& machine,
                      double learning_rate) = 0;

  // A checkpoint holds the weights, the optimiser's state and a note of the caller's.
  virtual void save_checkpoint(const fs::path& file, const std::string& note) const = 0;
  virtual void load_checkpoint(const fs::path& file) = 0;

  // Writes config.json and model.safetensors. Unless quantised, transformers loads them too.
  virtual void save(const fs::path& folder, bool quantized) const = 0;
};

// Starts from a base model, or from a classifier. With int8 precision, frozen layers run in int8, and the
// trained ones in bf16 where the processor has it.
std::unique_ptr<Trainer> load_trainer(const fs::path& folder, const Runtime& runtime, const Sequence& warm_up,
                                      const TrainerOptions& options);

}  // namespace detect::nn
