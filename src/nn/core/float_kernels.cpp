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
    Tensor product = at::linear(rows.to(type_), stacked(weights_), stacked(biases_));
    if (activation == Activation::none) return product;
    return at::gelu(product, activation == Activation::gelu ? "none" : "tanh");
  }

 private:
  Tensor stacked(const std::vector<Tensor>& parts) const {
    return (parts.size() == 1 ? parts[0] : at::cat(parts)).to(type_);
  }

  std::vector<Tensor> weights_;
  std::vector<Tensor> biases_;
  at::ScalarType type_;
};

// Always fp32: GPT-2's logits lie near -100, where bf16 counts in halves.
class FloatHead final : public VocabularyHead {
 public:
  explicit FloatHead(Tensor embeddings) : embeddings_(std::move(embeddings)) {}

  Tensor operator()(const Tensor& rows, const Tensor& targets) override {
    const int64_t block = rows.is_cpu() ? 128 : 4096;
    std::vector<Tensor> blocks;
    for (int64_t first = 0; first < rows.size(0); first += block) {
      Tensor logs = at::linear(rows.slice(0, first, first + block), embeddings_).log_softmax(1);
      const Tensor target = logs.gather(1, targets.slice(0, first, first + block).unsqueeze(1));
      const Tensor rank = (logs > target).sum(1, false, at::kFloat) + 1;
      const Tensor weighted = logs.exp().mul_(logs);
      const Tensor mean = weighted.sum(1);
      blocks.push_back(
          at::stack({target.squeeze(1), rank, mean, weighted.mul_(logs).sum(1) - mean * mean}, 1));
    }
    return at::cat(blocks);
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
    return std::make_unique<FloatHead>(embeddings);
  }

  Tensor attend(const Tensor& projected, const Batch& batch, int64_t heads,
                Attention attention) const override {
    const int64_t width = projected.size(1) / 3;
    const auto parts = projected.index_select(0, batch.grid_rows)
                           .view({batch.first_rows.size(0), -1, 3, heads, width / heads})
                           .unbind(2);
    Tensor queries = parts[0].transpose(1, 2);
    if (attention == Attention::first_token) queries = queries.slice(2, 0, 1);
    const bool causal =
        attention == Attention::causal;  // Then the fillers, which come last, are hidden already.
    const Tensor mixed =
        at::scaled_dot_product_attention(queries, parts[1].transpose(1, 2), parts[2].transpose(1, 2),
                                         causal ? std::nullopt : std::optional(batch.grid_mask), 0, causal)
            .transpose(1, 2)
            .reshape({-1, width});
    return attention == Attention::first_token ? mixed : mixed.index_select(0, batch.grid_cells);
  }

 private:
  at::ScalarType type_;
};

}  // namespace

std::shared_ptr<const Kernels> float_kernels(at::ScalarType type) {
  return std::make_shared<FloatKernels>(type);
}

}  // namespace detect::nn
