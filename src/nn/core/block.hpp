#pragma once

#include "nn/core/builder.hpp"

namespace detect::nn {

// Scores to add to attention's, [sequences, heads, queries, keys], from queries and keys that are
// [sequences, heads, longest, head's width]. It may change the queries.
using PairScores = std::function<Tensor(Tensor& queries, const Tensor& keys, const Batch& batch)>;

// For each two places a and b, the product of row a and the table's row for a - b. `table` has a row for each
// distance from 1 - longest up, which is as wide as one head or as all.
Tensor by_distance(const Tensor& rows, const Tensor& table);

Tensor drop_out(const Tensor& rows, double share);

// One transformer layer. An architecture fills it from its own weights' names.
struct Block {
  std::shared_ptr<const Kernels> kernels;
  int64_t heads = 0;
  Activation activation = Activation::gelu;
  bool norms_first = false;
  std::shared_ptr<Linear> projection;  // Queries, keys and values.
  std::shared_ptr<Linear> attention_output;
  LayerNorm attention_norm;
  std::shared_ptr<Linear> expansion;
  std::shared_ptr<Linear> contraction;
  LayerNorm feed_forward_norm;

  // Each of these may be left out.
  std::shared_ptr<Linear> gate;  // It multiplies the activated expansion.
  Tensor distance_bias;          // As Kernels::attend takes it.
  std::function<Tensor(const Tensor& projected, const Batch& batch)> rearrange;
  PairScores pair_scores;

  Tensor operator()(Tensor rows, const Batch& batch, Attention attention, double dropout) const;

  // Its two halves. The first takes what `projection` would give.
  Tensor attend(Tensor rows, Tensor projected, const Batch& batch, Attention attention, double dropout) const;
  Tensor feed(const Tensor& rows, double dropout) const;
  Tensor feed_forward(const Tensor& normed) const;

  // The two steps of `attend`: across the rows, and then for each alone.
  Tensor mix(Tensor projected, const Batch& batch, Attention attention) const;
  Tensor join(const Tensor& rows, const Tensor& mixed, double dropout) const;
};

}  // namespace detect::nn
