#include "nn/core/block.hpp"

namespace detect::nn {

Tensor by_distance(const Tensor& rows, const Tensor& table) {
  const int64_t longest = rows.size(2);
  const Tensor places = at::arange(longest, rows.options().dtype(at::kLong));
  const Tensor products = rows.matmul(table.reshape({table.size(0), -1, rows.size(3)}).permute({1, 2, 0}));
  return products.gather(
      3, (places.unsqueeze(1) - places + (longest - 1)).expand({rows.size(0), rows.size(1), -1, -1}));
}

// On a CPU, libtorch draws 64 bits for each value, on one thread. 16 are enough.
Tensor drop_out(const Tensor& rows, double share) {
  if (share == 0 || !rows.is_cpu()) return at::dropout(rows, share, true);
  const Tensor bits =
      at::empty({rows.numel() / 4 + 1}, at::kLong).random_(INT64_MIN, std::optional<int64_t>());
  const Tensor draws = bits.view(at::kShort).slice(0, 0, rows.numel()).view(rows.sizes());
  return rows.to(at::kFloat) * draws.to(at::kFloat).ge_(INT16_MIN + share * 0x1p16).mul_(1 / (1 - share));
}

Tensor Block::operator()(Tensor rows, const Batch& batch, Attention attention, double dropout) const {
  const Tensor mixed =
      mix((*projection)(norms_first ? attention_norm(rows) : rows, Activation::none), batch, attention);
  if (attention == Attention::first_token) rows = rows.index_select(0, batch.first_rows);
  const int64_t size = kernels->rows_at_once();
  if (rows.size(0) <= size) return feed(join(rows, mixed, dropout), dropout);
  std::vector<Tensor> parts = rows.split(size);
  const std::vector<Tensor> mixed_parts = mixed.split(size);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = feed(join(parts[i], mixed_parts[i], dropout), dropout);
  return at::cat(parts);
}

Tensor Block::attend(Tensor rows, Tensor projected, const Batch& batch, Attention attention,
                     double dropout) const {
  if (attention == Attention::first_token) rows = rows.index_select(0, batch.first_rows);
  return join(rows, mix(std::move(projected), batch, attention), dropout);
}

Tensor Block::mix(Tensor projected, const Batch& batch, Attention attention) const {
  if (rearrange) projected = rearrange(projected, batch);
  if (!pair_scores) return kernels->attend(projected, batch, heads, attention, distance_bias);
  return attend_on_grid(
      projected.to(at::kFloat), batch, heads, attention,
      [&](Tensor& queries, const Tensor& keys) { return pair_scores(queries, keys, batch); });
}

Tensor Block::join(const Tensor& rows, const Tensor& mixed, double dropout) const {
  const Tensor sum = rows + drop_out((*attention_output)(mixed, Activation::none), dropout);
  return norms_first ? sum : attention_norm(sum);
}

Tensor Block::feed(const Tensor& rows, double dropout) const {
  const Tensor sum = rows + drop_out(feed_forward(norms_first ? feed_forward_norm(rows) : rows), dropout);
  return norms_first ? sum : feed_forward_norm(sum);
}

Tensor Block::feed_forward(const Tensor& normed) const {
  Tensor expanded = (*expansion)(normed, activation);
  if (gate) {
    const Tensor opening = (*gate)(normed, Activation::none);
    expanded = expanded.requires_grad() ? expanded * opening : expanded.mul_(opening);
  }
  return (*contraction)(expanded, Activation::none);
}

}  // namespace detect::nn
