#pragma once

#include <algorithm>
#include <cstddef>

namespace detect::nn::cpu {

struct MatrixView {
  const float* data;
  size_t rows;
  size_t columns;
  size_t row_stride;
  size_t column_stride = 1;

  float at(size_t row, size_t column) const { return data[row * row_stride + column * column_stride]; }
  MatrixView transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  MatrixView slice(size_t first, size_t most) const {
    return {data + first * row_stride, std::min(most, rows - first), columns, row_stride, column_stride};
  }
};

}  // namespace detect::nn::cpu
