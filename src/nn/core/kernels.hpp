#pragma once

#include <memory>

#include <functional>
#include "nn/core/architecture.hpp"
#include "nn/core/batch.hpp"

// The seams beneath every architecture: products and attention.
namespace detect::nn {

Tensor activated(const Tensor& rows, Activation activation);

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
  // For a few rows at a time. Each row may be shifted by a constant, which a softmax ignores.
  virtual Tensor logits(const Tensor& rows) = 0;
};

// [rows, 4], laid out as TokenStatistics. The mean and the variance are taken under `chances`, which is used
// up.
Tensor token_statistics(const Tensor& log_probabilities, const Tensor& chances, const Tensor& targets);

// The rows of a memory that one query attends to.
struct Reach {
  int64_t first;
  int64_t size;
};

enum class Attention {
  full,
  causal,
  first_token,  // Gives one row a sequence: all that a classifier needs of its last layer.
};

// Attention on a padded grid, in the type of `projected`. `extra`, if set, is given the queries and the keys,
// each [sequences, heads, longest, head's width], and returns scores to add.
Tensor attend_on_grid(const Tensor& projected, const Batch& batch, int64_t heads, Attention attention,
                      const std::function<Tensor(Tensor& queries, const Tensor& keys)>& extra);

// Rotary positions, for queries that share keys and values in groups.
struct Rotation {
  Rotation(const std::vector<float>& frequencies, int64_t positions, int64_t heads, int64_t key_heads,
           at::Device device);

  Tensor cosines;  // Both are [positions, half a head's width].
  Tensor sines;
  int64_t heads;
  int64_t key_heads;
};

class Kernels;

struct LayerNorm {
  enum class Type { centered, root_mean_square, scale_only };

  Tensor weight;  // Without one, rows pass unchanged.
  Tensor bias;
  double epsilon = 0;
  Type type = Type::centered;
  std::shared_ptr<const Kernels> kernels;

  Tensor operator()(const Tensor& rows) const;
};

class Kernels {
 public:
  virtual ~Kernels() = default;

  // One product for the weights, each [outputs, inputs], stacked.
  virtual std::unique_ptr<Linear> linear(std::vector<Tensor> weights, std::vector<Tensor> biases) const = 0;
  virtual std::unique_ptr<VocabularyHead> vocabulary_head(const Tensor& embeddings) const = 0;
  // `projected` is [tokens, 3 * width]: queries, keys and values. `bias`, if defined, is added to the scores:
  // it is [heads, 2n + 1], for a key from n places before its query to n after.
  virtual Tensor attend(const Tensor& projected, const Batch& batch, int64_t heads, Attention attention,
                        const Tensor& bias) const = 0;
  virtual std::shared_ptr<const Kernels> in_floats()
      const;  // For small products that every score passes through.
  virtual Tensor normalize(const Tensor& rows, const LayerNorm& norm) const;
  // How many rows to take at a time through steps that treat each row alone.
  virtual int64_t rows_at_once() const { return INT64_MAX; }
  // Turns the queries and the keys by their positions, and gives every query's head its own keys and values.
  virtual Tensor rotate(const Tensor& projected, const Batch& batch, const Rotation& rotation) const;
  // One query a reach, on a `memory` of keys and values. For the bias, a query stands at its last key.
  virtual Tensor recall(const Tensor& queries, const Tensor& memory, std::span<const Reach> reaches,
                        int64_t heads, const Tensor& bias) const = 0;
};

// libtorch's own, on any device and with gradients. Products are in `type`; the rest stays fp32.
std::shared_ptr<const Kernels> float_kernels(at::ScalarType type);

}  // namespace detect::nn
