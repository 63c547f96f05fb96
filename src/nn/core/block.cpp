#include "nn/core/block.hpp"

namespace detect::nn {

Tensor Block::operator()(Tensor rows, const Batch& batch, Attention attention, double dropout) const {
  const auto before = [&](const LayerNorm& norm) { return norms_first ? norm(rows) : rows; };
  const auto add = [&](const Tensor& update, const LayerNorm& norm) {
    rows = rows + at::dropout(update, dropout, true);
    if (!norms_first) rows = norm(rows);
  };
  const Tensor projected = (*projection)(before(attention_norm), Activation::none);
  const Tensor mixed = kernels->attend(projected, batch, architecture.heads, attention);
  if (attention == Attention::first_token) rows = rows.index_select(0, batch.first_rows);
  add((*attention_output)(mixed, Activation::none), attention_norm);
  const Tensor expanded = (*expansion)(before(feed_forward_norm), architecture.activation);
  add((*contraction)(expanded, Activation::none), feed_forward_norm);
  return rows;
}

}  // namespace detect::nn
