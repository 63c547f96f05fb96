#include "nn/cpu/tuned_kernels.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "detect/base/parallel.hpp"
#include "nn/cpu/quantized_matrix.hpp"

namespace detect::nn {
namespace {

using cpu::InputBlock, cpu::MatrixView, cpu::QuantizedMatrix;
constexpr size_t kBlockRows = cpu::Panel::kRows;

MatrixView view(const Tensor& matrix) {
  return {matrix.const_data_ptr<float>(), static_cast<size_t>(matrix.size(0)),
          static_cast<size_t>(matrix.size(1)), static_cast<size_t>(matrix.stride(0)),
          static_cast<size_t>(matrix.stride(1))};
}

// For work so light that threads would queue for single rows.
template <class Body>
void for_each_row(size_t rows, const Body& body) {
  constexpr size_t kTogether = 32;
  parallel_for(hwy::DivCeil(rows, kTogether), [&](size_t part) {
    for (size_t row = part * kTogether; row < std::min(rows, (part + 1) * kTogether); ++row) body(row);
  });
}

// The buffers are kept from call to call, since fresh memory costs page faults.
std::span<const InputBlock> quantize(const QuantizedMatrix& matrix, MatrixView inputs) {
  thread_local std::vector<InputBlock> buffers;
  const size_t count = hwy::DivCeil(inputs.rows, kBlockRows);
  buffers.resize(std::max(buffers.size(), count));
  const std::span blocks(buffers.data(), count);
  parallel_for(count, [&](size_t i) { matrix.quantize(inputs, i * kBlockRows, blocks[i]); });
  return blocks;
}

Tensor multiply(const QuantizedMatrix& matrix, const Tensor& rows, Activation activation) {
  const auto blocks = quantize(matrix, view(rows));
  Tensor result = at::empty({rows.size(0), static_cast<int64_t>(matrix.outputs())});
  float* out = result.data_ptr<float>();
  parallel_for(matrix.panels() * blocks.size(), [&](size_t task) {
    const size_t block = task % blocks.size();
    const auto tile = matrix.multiply(blocks[block], task / blocks.size());
    for (size_t row = 0; row < tile.block.scales.size(); ++row) {
      tile.write(row, activation, out + (block * kBlockRows + row) * matrix.outputs() + tile.first_output);
    }
  });
  return result;
}

class Int8Linear final : public Linear {
 public:
  Int8Linear(Tensor weights, std::vector<float> biases)
      : weights_(std::move(weights)), biases_(std::move(biases)) {}

  Tensor operator()(const Tensor& rows, Activation activation) override {
    if (!matrix_) matrix_.emplace(view(std::exchange(weights_, {})), biases_, view(rows), false);
    return multiply(*matrix_, rows, activation);
  }

 private:
  Tensor weights_;  // Until packed.
  std::vector<float> biases_;
  std::optional<QuantizedMatrix> matrix_;
};

// In floats, a row at a time: BLAS would round a row by its place in the batch.
class RowLinear final : public Linear {
 public:
  RowLinear(const Tensor& weights, Tensor biases)
      : weights_(weights.contiguous()), biases_(std::move(biases)) {}

  Tensor operator()(const Tensor& rows, Activation activation) override {
    const Tensor plain = rows.contiguous();
    const MatrixView inputs = view(plain);
    const MatrixView weights = view(weights_);
    const Tensor result = at::empty({rows.size(0), weights_.size(0)});
    float* out = result.data_ptr<float>();
    for_each_row(inputs.rows, [&](size_t row) {
      cpu::multiply_row(inputs.slice(row, 1).data, weights.data, weights.columns, weights.rows,
                        out + row * weights.rows);
    });
    return activated(result.add_(biases_), activation);
  }

 private:
  Tensor weights_;
  Tensor biases_;
};

TokenStatistics merge(std::span<const cpu::Moments> parts, double target) {
  const double highest = std::ranges::max(parts, {}, &cpu::Moments::highest).highest;
  double mass = 0;
  double first = 0;
  double second = 0;
  size_t rank = 1;
  for (const cpu::Moments& part : parts) {
    const double shift = part.highest - highest;
    const double weight = std::exp(shift);
    mass += weight * part.mass;
    first += weight * (part.first + shift * part.mass);
    second += weight * (part.second + shift * (2 * part.first + shift * part.mass));
    rank += part.above_target;
  }
  const double mean = first / mass;
  return {static_cast<float>(target - highest - std::log(mass)), static_cast<float>(rank),
          static_cast<float>(mean - std::log(mass)), static_cast<float>(second / mass - mean * mean)};
}

class Int8Head final : public VocabularyHead {
 public:
  explicit Int8Head(Tensor embeddings) : embeddings_(std::move(embeddings)) {}

  Tensor operator()(const Tensor& rows, const Tensor& targets) override {
    const MatrixView inputs = view(rows);
    pack(inputs);
    const int64_t* ids = targets.const_data_ptr<int64_t>();
    std::vector<float> target_logits(inputs.rows);
    parallel_for(inputs.rows, [&](size_t row) { target_logits[row] = exact_logit(inputs, row, ids[row]); });

    const auto blocks = quantize(*matrix_, inputs);
    const size_t panels = matrix_->panels();
    std::vector<cpu::Moments> moments(inputs.rows * panels);
    parallel_for(panels * blocks.size(), [&](size_t task) {
      const size_t block = task % blocks.size();
      const size_t panel = task / blocks.size();
      const auto tile = matrix_->multiply(blocks[block], panel);
      hwy::AlignedVector<float> logits(tile.outputs);
      for (size_t i = 0; i < tile.block.scales.size(); ++i) {
        const size_t row = block * kBlockRows + i;
        tile.write(i, Activation::none, logits.data());
        if (const size_t at = ids[row] - tile.first_output; at < tile.outputs)
          logits[at] = target_logits[row];
        moments[row * panels + panel] = cpu::logit_moments(logits.data(), tile.outputs, target_logits[row]);
      }
    });
    Tensor result = at::empty({rows.size(0), 4});
    auto* out = static_cast<TokenStatistics*>(result.data_ptr());
    parallel_for(inputs.rows,
                 [&](size_t row) { out[row] = merge({&moments[row * panels], panels}, target_logits[row]); });
    return result;
  }

  Tensor logits(const Tensor& rows) override {
    pack(view(rows));
    return multiply(*matrix_, rows, Activation::none);
  }

 private:
  void pack(MatrixView examples) {
    if (!matrix_) matrix_.emplace(view(embeddings_), std::span<const float>{}, examples, true);
  }

  // The rank needs the target's logit before the others; taken in floats, it is also more exact.
  float exact_logit(MatrixView inputs, size_t row, size_t id) const {
    const MatrixView embeddings = view(embeddings_);
    const auto removed = matrix_->removed_row();
    double sum = 0;
    for (size_t i = 0; i < inputs.columns; ++i)
      sum += inputs.at(row, i) * (embeddings.at(id, i) - removed[i]);
    return sum;
  }

  Tensor embeddings_;
  std::optional<QuantizedMatrix> matrix_;
};

class Int8Kernels final : public Kernels {
 public:
  explicit Int8Kernels(bool quantizes = true) : quantizes_(quantizes) {}

  std::shared_ptr<const Kernels> in_floats() const override { return std::make_shared<Int8Kernels>(false); }

  std::unique_ptr<Linear> linear(std::vector<Tensor> weights, std::vector<Tensor> biases) const override {
    Tensor stacked = weights.size() == 1 ? weights[0] : at::cat(weights);
    if (!quantizes_) return std::make_unique<RowLinear>(stacked, at::cat(biases));
    return std::make_unique<Int8Linear>(std::move(stacked), to_vector(at::cat(biases)));
  }

  std::unique_ptr<VocabularyHead> vocabulary_head(const Tensor& embeddings) const override {
    return std::make_unique<Int8Head>(embeddings);
  }

  Tensor attend(const Tensor& projected, const Batch& batch, int64_t heads, Attention attention,
                const Tensor& bias) const override {
    return attend_unpadded(projected, batch.offsets, heads, attention, bias, cpu::attend_head_in_16_bits);
  }

  Tensor normalize(const Tensor& rows, const LayerNorm& norm) const override {
    const Tensor plain = rows.contiguous();
    const size_t width = norm.weight.size(0);
    const cpu::NormView weights{norm.weight.const_data_ptr<float>(),
                                norm.bias.defined() ? norm.bias.const_data_ptr<float>() : nullptr,
                                static_cast<float>(norm.epsilon), norm.type == LayerNorm::Type::centered};
    Tensor result = at::empty(rows.sizes());
    const float* from = plain.const_data_ptr<float>();
    float* to = result.data_ptr<float>();
    for_each_row(rows.numel() / width,
                 [&](size_t row) { cpu::normalize(from + row * width, width, weights, to + row * width); });
    return result;
  }

  // A thread that has a batch to itself keeps a block's rows in its cache.
  int64_t rows_at_once() const override { return within_parallel_for() ? kBlockRows : INT64_MAX; }

  Tensor rotate(const Tensor& projected, const Batch& batch, const Rotation& rotation) const override {
    const MatrixView rows = view(projected);
    const MatrixView cosines = view(rotation.cosines);
    const MatrixView sines = view(rotation.sines);
    const int64_t* positions = batch.positions.const_data_ptr<int64_t>();
    const int64_t heads = rotation.heads;
    const int64_t width = 2 * cosines.columns;
    Tensor result = at::empty({projected.size(0), 3 * heads * width});
    float* all = result.data_ptr<float>();
    for_each_row(rows.rows, [&](size_t row) {
      for (int64_t head = 0; head < 3 * heads; ++head) {
        const int64_t source = head < heads ? head : heads + (head - heads) * rotation.key_heads / heads;
        const float* from = rows.slice(row, 1).data + source * width;
        float* to = all + (row * 3 * heads + head) * width;
        if (head >= 2 * heads) {
          std::copy_n(from, width, to);
        } else {
          cpu::turn(from, cosines.slice(positions[row], 1).data, sines.slice(positions[row], 1).data,
                    cosines.columns, to);
        }
      }
    });
    return result;
  }

  Tensor recall(const Tensor& queries, const Tensor& memory, std::span<const Reach> reaches, int64_t heads,
                const Tensor& bias) const override {
    const MatrixView asking = view(queries);
    const MatrixView stored = view(memory);
    Tensor mixed = at::empty(queries.sizes());
    float* out = mixed.data_ptr<float>();
    const size_t bias_stride = bias.defined() ? bias.size(1) : 0;
    const float* biases = bias.defined() ? bias.const_data_ptr<float>() + bias_stride / 2 : nullptr;
    parallel_for(reaches.size(), [&](size_t row) {
      cpu::attend_query({.query = asking.slice(row, 1).data,
                         .memory = stored.slice(reaches[row].first, 1).data,
                         .mixed = out + row * asking.columns,
                         .heads = static_cast<size_t>(heads),
                         .width = asking.columns / heads,
                         .key_rows = static_cast<size_t>(reaches[row].size),
                         .bias = biases,
                         .bias_stride = bias_stride});
    });
    return mixed;
  }

 private:
  bool quantizes_;
};

}  // namespace

std::shared_ptr<const Kernels> int8_kernels() { return std::make_shared<Int8Kernels>(); }

}  // namespace detect::nn
