#pragma once

#include <hwy/aligned_allocator.h>

#include <span>
#include <vector>

#include "nn/cpu/matrix_view.hpp"
#include "nn/cpu/panel.hpp"
#include "nn/cpu/vector_loops.hpp"

namespace detect::nn::cpu {

// Up to Panel::kRows inputs in 8 bits, each with its own scale.
struct InputBlock {
  hwy::AlignedVector<uint8_t> levels;
  std::vector<RowScale> scales;
};

// A linear layer in int8: weights scaled by output, inputs by token.
//
// A few input channels of GPT-2 and RoBERTa are hundreds of times the others, and would leave those no
// precision. So each channel's typical value moves into the bias, and its spread is shared evenly between
// the input and the weights. Both are measured on `examples`.
class QuantizedMatrix {
 public:
  // `weights` is [outputs, inputs]. With `logits`, the outputs may all shift by one amount, which a softmax
  // ignores: what the rows have in common is removed, and costs no precision.
  QuantizedMatrix(MatrixView weights, std::span<const float> biases, MatrixView examples, bool logits);

  size_t outputs() const { return scales_.size(); }
  size_t panels() const { return panels_.size(); }
  std::span<const float> removed_row() const { return weight_center_; }

  void quantize(MatrixView inputs, size_t first_row, InputBlock& block) const;

  // One panel's integer sums for a block. Valid until the thread's next `multiply`.
  struct Tile {
    const InputBlock& block;
    const int32_t* sums;
    size_t stride;
    Columns columns;
    size_t first_output;
    size_t outputs;

    void write(size_t row, Activation activation, float* out) const {
      dequantize(sums + row * stride, block.scales[row], columns, outputs, activation, out);
    }
  };
  Tile multiply(const InputBlock& block, size_t panel) const;

 private:
  void pack(MatrixView weights, std::span<const float> weight_factors, size_t panel);

  std::vector<float> input_center_;
  std::vector<float> input_factors_;
  std::vector<float> weight_center_;
  std::vector<float> scales_;
  std::vector<int32_t> level_sums_;
  std::vector<float> biases_;
  size_t panel_width_;
  std::vector<Panel> panels_;
};

}  // namespace detect::nn::cpu
