#pragma once

#include "nn/core/block.hpp"

namespace detect::nn {

// BERT, MiniLM, E5, RoBERTa and XLM-R, with transformers' head for sequence classification.
class Bert {
 public:
  // `lower` builds the embeddings and the first `lower_layers` layers, which training may freeze.
  Bert(const Architecture& architecture, const Builder& upper, const Builder& lower, int64_t lower_layers);
  Bert(const Architecture& architecture, const Builder& builder) : Bert(architecture, builder, builder, 0) {}

  // Whether a base model, which has no classification head, may lack this weight.
  static bool is_head(const std::string& name);

  Tensor logits(const Batch& batch, double dropout = 0) const;  // [sequences, labels]
  void warm_up(const Batch& batch) const;                       // Shows every layer every row.

 private:
  Tensor hidden(const Batch& batch, Attention last, double dropout) const;

  int64_t first_position_;
  Tensor words_;
  Tensor positions_;
  Tensor token_types_;
  LayerNorm embedding_norm_;
  std::vector<Block> blocks_;
  std::unique_ptr<Linear> pooler_;
  std::unique_ptr<Linear> classifier_;
};

}  // namespace detect::nn
