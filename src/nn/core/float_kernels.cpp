#include "nn/core/kernels.hpp"

namespace detect::nn {
namespace {

class FloatLinear final : public Linear {
 public:
  FloatLinear(std::vector<Tensor> weights, std::vector<Tensor> biases, at::ScalarType type)
      : weights_(std::move(weights)), biases_(std::move(biases)), type_(type) {
    if (weights_[0].requires_grad()) return;
    weights_ = {stacked(weights_)};
    biases_ = {stacked(biases_)};
  }

  Tensor operator()(const Tensor& rows, Activation activation) override {
    return activated(at::linear(rows.to(type_), stacked(weights_), stacked(biases_)), activation);
  }

 private:
  Tensor stacked(const std::vector<Tensor>& parts) const {
    return (parts.size() == 1 ? parts[0] : at::cat(parts)).to(type_);
  }

  std::vector<Tensor> weights_;
  std::vector<Tensor> biases_;
  at::ScalarType type_;
};

// GPT-2's logits lie near -100, where bf16 counts in halves. Without the words' mean, they lie near 0.
class FloatHead final : public VocabularyHead {
 public:
  FloatHead(const Tensor& embeddings, at::ScalarType type)
      : embeddings_(type == at::kFloat ? embeddings : (embeddings - embeddings.mean(0)).to(type)) {}

  Tensor operator()(const Tensor& rows, const Tensor& targets) override {
    const int64_t block = rows.is_cpu() ? 128 : 2048;
    std::vector<Tensor> blocks;
    for (int64_t first = 0; first < rows.size(0); first += block) {
      const Tensor logs = logits(rows.slice(0, first, first + block)).log_softmax(1);
      blocks.push_back(token_statistics(logs, logs.exp(), targets.slice(0, first, first + block)));
    }
    return at::cat(blocks);
  }

  Tensor logits(const Tensor& rows) override {
    return at::linear(rows.to(embeddings_.dtype()), embeddings_).to(at::kFloat);
  }

 private:
  Tensor embeddings_;
};

class FloatKernels final : public Kernels {
 public:
  explicit FloatKernels(at::ScalarType type) : type_(type) {}

  std::unique_ptr<Linear> linear(std::vector<Tensor> weights, std::vector<Tensor> biases) const override {
    return std::make_unique<FloatLinear>(std::move(weights), std::move(biases), type_);
  }

  std::unique_ptr<VocabularyHead> vocabulary_head(const Tensor& embeddings) const override {
    return std::make_unique<FloatHead>(embeddings, type_);
  }

  Tensor attend(const Tensor& projected, const Batch& batch, int64_t heads, Attention attention,
                const Tensor& bias) const override {
    if (!bias.defined()) return attend_on_grid(projected, batch, heads, attention, {});
    return attend_on_grid(projected, batch, heads, attention, [&](Tensor&, const Tensor& keys) {
      const Tensor places = at::arange(keys.size(2), batch.ids.options());
      return bias_at(bias, (places - places.unsqueeze(1)).unsqueeze(0));
    });
  }

  Tensor recall(const Tensor& queries, const Tensor& memory, std::span<const Reach> reaches, int64_t heads,
                const Tensor& bias) const override {
    std::vector<int64_t> bounds;
    for (const Reach reach : reaches) bounds.insert(bounds.end(), {reach.first, reach.size - 1});
    const int64_t count = reaches.size();
    const auto firsts_and_lasts = to_tensor(bounds, memory.device()).view({count, 2, 1}).unbind(1);
    const Tensor& lasts = firsts_and_lasts[1];
    const Tensor places = at::arange(std::ranges::max(reaches, {}, &Reach::size).size, lasts.options());
    const Tensor within = places.minimum(lasts);
    const auto parts = memory.index_select(0, (firsts_and_lasts[0] + within).flatten())
                           .view({count, places.size(0), 2, heads, -1})
                           .unbind(2);
    Tensor mask = (places <= lasts).view({count, 1, 1, -1});
    if (bias.defined()) mask = bias_at(bias, (within - lasts).unsqueeze(1)).where(mask, -INFINITY);
    return at::scaled_dot_product_attention(queries.reshape({count, heads, 1, -1}), parts[0].transpose(1, 2),
                                            parts[1].transpose(1, 2), mask)
        .reshape({count, -1});
  }

 private:
  // `distances` is [sequences or 1, queries, keys].
  Tensor bias_at(const Tensor& bias, const Tensor& distances) const {
    return at::embedding(bias.t(), distances + bias.size(1) / 2).permute({0, 3, 1, 2}).to(type_);
  }

  at::ScalarType type_;
};

}  // namespace

Tensor attend_on_grid(const Tensor& projected, const Batch& batch, int64_t heads, Attention attention,
                      const std::function<Tensor(Tensor& queries, const Tensor& keys)>& extra) {
  const int64_t width = projected.size(1) / 3;
  const bool full =
      batch.grid_rows.size(0) == batch.offsets.back() && projected.size(0) == batch.offsets.back();
  auto parts = (full ? projected.contiguous() : projected.index_select(0, batch.grid_rows))
                   .view({batch.first_rows.size(0), -1, 3, heads, width / heads})
                   .transpose(1, 3)
                   .unbind(2);
  const bool causal = attention == Attention::causal;
  std::optional<Tensor> mask;
  // Causal attention hides the fillers, which come last, already. A GPU's fastest kernel takes no mask.
  if (!causal && !full) mask = batch.grid_mask;
  if (extra) mask = extra(parts[0], parts[1]).where(batch.grid_mask, -INFINITY).contiguous();
  if (attention == Attention::first_token) {
    parts[0] = parts[0].slice(2, 0, 1);
    if (mask) mask = mask->slice(2, 0, 1);
  }
  const Tensor mixed = at::scaled_dot_product_attention(parts[0], parts[1], parts[2], mask, 0, causal)
                           .transpose(1, 2)
                           .reshape({-1, width});
  return attention == Attention::first_token || full ? mixed : mixed.index_select(0, batch.grid_cells);
}

Tensor activated(const Tensor& rows, Activation activation) {
  if (activation == Activation::none) return rows;
  if (activation == Activation::relu) return rows.relu();
  if (activation == Activation::silu) return at::silu(rows);
  return at::gelu(rows, activation == Activation::gelu ? "none" : "tanh");
}

std::shared_ptr<const Kernels> Kernels::in_floats() const { return float_kernels(at::kFloat); }

Tensor LayerNorm::operator()(const Tensor& rows) const {
  if (!weight.defined()) return rows;
  return type == Type::scale_only ? rows * weight + bias : kernels->normalize(rows, *this);
}

Tensor Kernels::normalize(const Tensor& rows, const LayerNorm& norm) const {
  return norm.type == LayerNorm::Type::centered
             ? at::layer_norm(rows.to(at::kFloat), norm.weight.sizes(), norm.weight, norm.bias, norm.epsilon)
             : at::rms_norm(rows, norm.weight.sizes(), norm.weight, norm.epsilon);
}

Rotation::Rotation(const std::vector<float>& frequencies, int64_t positions, int64_t heads, int64_t key_heads,
                   at::Device device)
    : heads(heads), key_heads(key_heads) {
  const Tensor angles = at::arange(positions, device).to(at::kFloat).outer(to_tensor(frequencies, device));
  cosines = angles.cos();
  sines = angles.sin();
}

Tensor Kernels::rotate(const Tensor& projected, const Batch& batch, const Rotation& rotation) const {
  const auto& [cosines, sines, heads, key_heads] = rotation;
  const Tensor cosine = at::embedding(cosines, batch.positions).unsqueeze(1);
  const Tensor sine = at::embedding(sines, batch.positions).unsqueeze(1);
  const auto turned = [&](const Tensor& part) {
    const auto halves = part.chunk(2, 2);
    return at::cat({halves[0] * cosine - halves[1] * sine, halves[1] * cosine + halves[0] * sine}, 2)
        .to(part.dtype());
  };
  const auto parts = projected.view({projected.size(0), heads + 2 * key_heads, -1})
                         .split_with_sizes({heads, key_heads, key_heads}, 1);
  const int64_t group = heads / key_heads;
  return at::cat({turned(parts[0]), turned(parts[1]).repeat_interleave(group, 1),
                  parts[2].repeat_interleave(group, 1)},
                 1)
      .flatten(1);
}

Tensor token_statistics(const Tensor& log_probabilities, const Tensor& chances, const Tensor& targets) {
  const Tensor target = log_probabilities.gather(1, targets.unsqueeze(1));
  const Tensor rank = (log_probabilities > target).sum(1, false, at::kFloat) + 1;
  const Tensor mean = chances.mul_(log_probabilities).sum(1);
  return at::stack({target.squeeze(1), rank, mean, chances.mul_(log_probabilities).sum(1) - mean * mean}, 1);
}

std::shared_ptr<const Kernels> float_kernels(at::ScalarType type) {
  return std::make_shared<FloatKernels>(type);
}

}  // namespace detect::nn
