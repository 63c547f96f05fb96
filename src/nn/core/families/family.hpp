#pragma once

#include <optional>

#include "nn/core/block.hpp"

namespace detect::nn {

struct Pass {
  bool first_only = false;  // The last layer then gives one row a sequence.
  double dropout = 0;
  std::function<void(size_t layers, const Tensor& rows)>
      observe;  // If set, it sees the rows after so many layers.
};

using Body = std::function<Tensor(const Batch&, const Pass&)>;  // Gives the last layer's rows.

// The usual body.
struct Stack {
  std::function<Tensor(const Batch&)> embed;
  std::vector<std::function<Tensor(Tensor, const Batch&, Attention, double dropout)>> layers;
  LayerNorm final_norm;
  Attention attention = Attention::full;

  Tensor operator()(const Batch& batch, const Pass& pass) const;
};

// The embeddings and the first layers come from `lower`, so that training may freeze them.
struct Builders {
  Builder upper;
  Builder lower;
  int64_t lower_layers = 0;

  const Builder& of(int64_t layer) const { return layer < lower_layers ? lower : upper; }
};

enum class Pooling { first, last, mean, none };

// The names of a classifier's last weights.
struct HeadLayout {
  std::string dense;  // May be empty, as `norm` may.
  std::string output = "classifier";
  std::optional<Activation> activation;  // By default tanh.
  Pooling pooling = Pooling::first;
  std::string norm;
  bool dense_biased = true;
  bool output_biased = true;
};

struct Parts {
  Body body;
  HeadLayout head;
  Tensor words;  // A causal family's embeddings.
};

struct Family {
  std::string name;
  Parts (*build)(const Architecture&, const Builders&);
  bool causal = false;
};

const std::vector<Family>& families();
const Family& find_family(const std::string& name,
                          bool causal);  // Throws Error, naming those that there are.

Parts bart(const Architecture& architecture, const Builders& builders);
Parts bert(const Architecture& architecture, const Builders& builders);
Parts deberta(const Architecture& architecture, const Builders& builders);
Parts distilbert(const Architecture& architecture, const Builders& builders);
Parts gpt2(const Architecture& architecture, const Builders& builders);
Parts llama(const Architecture& architecture, const Builders& builders);
Parts mobilebert(const Architecture& architecture, const Builders& builders);
Parts modernbert(const Architecture& architecture, const Builders& builders);
Parts xlnet(const Architecture& architecture, const Builders& builders);

// What several families share.

// A layer whose norms come last. Its weights' names follow `layer`.
struct LayerNames {
  std::vector<std::string> projection{"attention.self.query", "attention.self.key",
                                      "attention.self.value"};  // May be empty.
  std::string attention_output = "attention.output.dense";
  std::string attention_norm = "attention.output.LayerNorm";
  std::string expansion = "intermediate.dense";
  std::string contraction = "output.dense";
  std::string feed_forward_norm = "output.LayerNorm";
};
Block bert_layer(const Architecture& architecture, const Builder& builder, const std::string& layer,
                 const LayerNames& names = {});

// The words' rows plus those of their positions and of the first token type, where the model has them,
// normed.
std::function<Tensor(const Batch&)> bert_embeddings(const Architecture& architecture, const Builder& builder,
                                                    const std::string& prefix, int64_t width,
                                                    bool has_positions, int64_t token_types);

std::vector<float> rotary_frequencies(int64_t head_width, double base);

}  // namespace detect::nn
