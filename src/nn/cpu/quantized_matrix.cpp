#include "nn/cpu/quantized_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "detect/base/parallel.hpp"

namespace detect::nn::cpu {
namespace {

constexpr size_t kWidestPanel = 576;  // Its sums stay in the second-level cache.

// The width, in whole multiples of 64, that leaves the fewest columns unused. Another panel costs about 16.
size_t choose_panel_width(size_t outputs) {
  const auto cost = [&](size_t width) { return hwy::DivCeil(outputs, width) * (width + 16); };
  size_t best = kWidestPanel;
  for (size_t width = best; width > 0; width -= 64) best = cost(width) < cost(best) ? width : best;
  return best;
}

struct Spread {
  std::vector<float> centers;
  std::vector<float> deviations;
};

// Each column's mean (or 0) and its deviation from that, over at most 128 evenly spaced rows.
Spread column_spread(MatrixView matrix, size_t first_row, bool centered) {
  const size_t step = hwy::DivCeil(matrix.rows - first_row, size_t{128});
  const double count = hwy::DivCeil(matrix.rows - first_row, step);
  std::vector<double> sums(matrix.columns);
  std::vector<double> squares(matrix.columns);
  for (size_t row = first_row; row < matrix.rows; row += step) {
    for (size_t column = 0; column < matrix.columns; ++column) {
      const double value = matrix.at(row, column);
      sums[column] += value;
      squares[column] += value * value;
    }
  }
  Spread spread;
  for (size_t column = 0; column < matrix.columns; ++column) {
    const double center = spread.centers.emplace_back(centered ? sums[column] / count : 0);
    spread.deviations.push_back(std::sqrt(std::max(squares[column] / count - center * center, 0.0)));
  }
  return spread;
}

// A channel that was steady in the examples may vary on other text: a classifier's upper layers give all
// the tokens of one text nearly the same values. So no deviation counts as below the median channel's size.
void floor_deviations(Spread& spread) {
  std::vector<float> sizes(spread.centers.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::hypot(spread.centers[i], spread.deviations[i]);
  std::erase(sizes, 0.F);  // Most channels of a ReLU may be off in every example.
  if (sizes.empty()) sizes = {1};
  const auto median = sizes.begin() + sizes.size() / 2;
  std::ranges::nth_element(sizes, median);
  for (float& deviation : spread.deviations) deviation = std::max({deviation, *median, 1e-12F});
}

}  // namespace

QuantizedMatrix::QuantizedMatrix(MatrixView weights, std::span<const float> biases, MatrixView examples,
                                 bool logits)
    : scales_(weights.rows), level_sums_(weights.rows), biases_(biases.begin(), biases.end()) {
  // A sequence's first token is unlike the rest, and has a scale of its own anyway.
  Spread inputs = column_spread(examples, examples.rows > 1 ? 1 : 0, true);
  Spread columns = column_spread(weights, 0, logits);
  floor_deviations(inputs);
  floor_deviations(columns);
  input_center_ = std::move(inputs.centers);
  weight_center_ = std::move(columns.centers);
  std::vector<float> weight_factors;
  for (size_t i = 0; i < weights.columns; ++i) {
    input_factors_.push_back(
        1 / weight_factors.emplace_back(std::sqrt(inputs.deviations[i] / columns.deviations[i])));
  }
  biases_.resize(weights.rows);
  panel_width_ = choose_panel_width(weights.rows);
  panels_.resize(hwy::DivCeil(weights.rows, panel_width_));
  parallel_for(panels_.size(), [&](size_t panel) { pack(weights, weight_factors, panel); });
}

void QuantizedMatrix::pack(MatrixView weights, std::span<const float> weight_factors, size_t panel) {
  constexpr size_t kGathered = 16;  // A cache line of a transposed matrix.
  const size_t depth = weights.columns;
  const size_t first = panel * panel_width_;
  const size_t end = std::min(first + panel_width_, weights.rows);
  const bool transposed = weights.column_stride != 1;
  std::vector<int8_t> levels(panel_width_ * depth);
  const size_t stride = depth + kGathered;  // Rows a multiple of 4 KB apart would evict each other.
  std::vector<float> gathered(kGathered * stride);
  for (size_t output = first; output < end; ++output) {
    if (transposed && output % kGathered == 0) {
      for (size_t i = 0; i < depth; ++i) {
        for (size_t next = 0; next < std::min(kGathered, end - output); ++next)
          gathered[next * stride + i] = weights.at(output + next, i);
      }
    }
    const float* row =
        transposed ? &gathered[output % kGathered * stride] : weights.data + output * weights.row_stride;
    const auto quantized =
        quantize_weights(row, weight_center_.data(), weight_factors.data(), input_center_.data(), depth,
                         Panel::weight_limit(), &levels[(output - first) * depth]);
    scales_[output] = quantized.scale;
    level_sums_[output] = quantized.level_sum;
    biases_[output] += quantized.offset;
  }
  panels_[panel] = Panel(levels.data(), panel_width_, depth);
}

void QuantizedMatrix::quantize(MatrixView inputs, size_t first_row, InputBlock& block) const {
  const size_t rows = std::min(Panel::kRows, inputs.rows - first_row);
  block.levels.resize(std::max(block.levels.size(), Panel::kRows * inputs.columns));
  block.scales.resize(rows);
  for (size_t row = 0; row < rows; ++row) {
    block.scales[row] =
        quantize_input(inputs.data + (first_row + row) * inputs.row_stride, input_center_.data(),
                       input_factors_.data(), inputs.columns, &block.levels[row * inputs.columns]);
  }
}

QuantizedMatrix::Tile QuantizedMatrix::multiply(const InputBlock& block, size_t panel) const {
  thread_local hwy::AlignedVector<int32_t> sums(Panel::kRows * kWidestPanel);
  panels_[panel].multiply(block.levels.data(), block.scales.size(), sums.data());
  const size_t first = panel * panel_width_;
  return {block,        sums.data(),
          panel_width_, {&scales_[first], &level_sums_[first], &biases_[first]},
          first,        std::min(panel_width_, outputs() - first)};
}

}  // namespace detect::nn::cpu
