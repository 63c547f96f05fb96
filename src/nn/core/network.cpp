#include "nn/core/network.hpp"

namespace detect::nn {
namespace {

Tensor pooled(const Tensor& rows, const Batch& batch, Pooling pooling) {
  if (pooling == Pooling::first) return rows;  // The last layer gave no others.
  if (pooling == Pooling::none) return rows.slice(0, 0, batch.offsets.back());
  const Tensor visible = batch.grid_mask.flatten(1);
  const Tensor sizes = visible.sum(1);
  if (pooling == Pooling::last) return rows.index_select(0, batch.first_rows + sizes - 1);
  const Tensor grid = rows.index_select(0, batch.grid_rows).view({sizes.size(0), -1, rows.size(1)});
  return (grid * visible.unsqueeze(2)).sum(1) / sizes.unsqueeze(1);
}

}  // namespace

ClassifierNetwork::ClassifierNetwork(const Architecture& architecture, const Builders& builders,
                                     const Builder& head) {
  Parts parts = find_family(architecture.family, false).build(architecture, builders);
  body_ = std::move(parts.body);
  layout_ = parts.head;
  if (architecture.per_token || architecture.linear_head)
    layout_ = {.pooling = architecture.per_token ? Pooling::none : layout_.pooling};
  const Builder exact = head.in_floats();  // It costs nothing, and keeps scores from being rounded.
  const Builder inner = exact.with_biases(layout_.dense_biased);
  const int64_t width = architecture.width;
  if (!layout_.dense.empty()) dense_ = inner.linear({layout_.dense}, width, width);
  if (!layout_.norm.empty()) norm_ = inner.norm(layout_.norm, architecture);
  output_ = exact.with_biases(layout_.output_biased).linear({layout_.output}, width, architecture.labels);
}

Tensor ClassifierNetwork::logits(const Batch& batch, double dropout) const {
  Tensor rows = pooled(body_(batch, {layout_.pooling == Pooling::first, dropout}), batch, layout_.pooling);
  if (dense_)
    rows = norm_(layout_.activation ? (*dense_)(rows, *layout_.activation)
                                    : (*dense_)(rows, Activation::none).tanh());
  return (*output_)(drop_out(rows, dropout), Activation::none);
}

CausalNetwork::CausalNetwork(const Architecture& architecture, const Builder& builder) {
  Parts parts = find_family(architecture.family, true).build(architecture, {builder, builder});
  body_ = std::move(parts.body);
  head_ =
      builder.kernels->vocabulary_head(architecture.flag("tie_word_embeddings", architecture.family == "gpt2")
                                           ? parts.words
                                           : builder.tensor("lm_head.weight", parts.words.sizes()));
}

Tensor CausalNetwork::next_token_statistics(const Batch& batch, const Pass& pass) const {
  return (*head_)(body_(batch, pass), batch.ids.roll(-1));
}

Tensor CausalNetwork::next_token_statistics(const Batch& batch, const Pass& pass,
                                            const CausalNetwork& observer) const {
  const int64_t size = batch.ids.is_cpu() ? 96 : 4096;
  const auto rows = body_(batch, pass).split(size);
  const auto observed = observer.body_(batch, {}).split(size);
  const auto targets = batch.ids.roll(-1).split(size);
  std::vector<Tensor> blocks(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    blocks[i] = token_statistics(head_->logits(rows[i]).log_softmax(1),
                                 observer.head_->logits(observed[i]).softmax(1), targets[i]);
  }
  return at::cat(blocks);
}

}  // namespace detect::nn
