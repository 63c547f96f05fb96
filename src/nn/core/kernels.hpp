#pragma once

#include <memory>

#include "nn/core/architecture.hpp"
#include "nn/core/batch.hpp"

// The seams beneath every architecture: products and attention.
namespace detect::nn {

class Linear {
 public:
  virtual ~Linear() = default;
  virtual Tensor operator()(const Tensor& rows, Activation activation) = 0;
};

// A language model's last product, reduced as it goes: the logits are never all held.
class VocabularyHead {
 public:
  virtual ~VocabularyHead() = default;
  // [rows, 4], laid out as TokenStatistics.
  virtual Tensor operator()(const Tensor& rows, const Tensor& targets) = 0;
};

enum class Attention {
  full,
  causal,
  first_token,  // Gives one row a sequence: all that a classifier needs of its last layer.
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  // One product for the weights, each [outputs, inputs], stacked.
  virtual std::unique_ptr<Linear> linear(std::vector<Tensor> weights, std::vector<Tensor> biases) const = 0;
  virtual std::unique_ptr<VocabularyHead> vocabulary_head(const Tensor& embeddings) const = 0;
  // `projected` is [tokens, 3 * width]: queries, keys and values.
  virtual Tensor attend(const Tensor& projected, const Batch& batch, int64_t heads,
                        Attention attention) const = 0;
};

// libtorch's own, on any device and with gradients. Products are in `type`; the rest stays fp32.
std::shared_ptr<const Kernels> float_kernels(at::ScalarType type);

}  // namespace detect::nn
