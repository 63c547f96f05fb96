#include <hwy/aligned_allocator.h>

#include <array>

#include "nn/cpu/matrix_view.hpp"
#include "nn/cpu/vector_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/attention.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace detect::nn::cpu::HWY_NAMESPACE {

// Six rows of two vectors fill AVX2's sixteen registers.
constexpr size_t kRows = 6;
constexpr size_t kColumns = 2 * kLanes;

// The right side of a product, in strips of kColumns columns.
class Strips {
 public:
  void pack(MatrixView matrix) {
    depth_ = matrix.rows;
    values_.resize(std::max(values_.size(), depth_ * hwy::RoundUpTo(matrix.columns, kColumns)));
    for (size_t first = 0; first < matrix.columns; first += kColumns) {
      float* strip = &values_[first * depth_];
      const size_t columns = std::min(kColumns, matrix.columns - first);
      if (columns < kColumns) std::fill_n(strip, depth_ * kColumns, 0.F);
      if (matrix.column_stride == 1) {
        for (size_t k = 0; k < depth_; ++k)
          copy_scaled(matrix.data + k * matrix.row_stride + first, columns, 1, strip + k * kColumns);
        continue;
      }
      for (size_t i = 0; i < columns; ++i) {
        for (size_t k = 0; k < depth_; ++k) strip[k * kColumns + i] = matrix.at(k, first + i);
      }
    }
  }

  // out[left.rows, columns] = scale * left * this, over as many of its rows as `left` has columns.
  void multiply(MatrixView left, size_t columns, float scale, float* out, size_t stride) const {
    for (size_t row = 0; row < left.rows; row += kRows) {
      for (size_t column = 0; column < columns; column += kColumns) {
        multiply_tile(left.slice(row, kRows), &values_[column * depth_], std::min(kColumns, columns - column),
                      scale, out + row * stride + column, stride);
      }
    }
  }

 private:
  static HWY_INLINE void multiply_tile(MatrixView left, const float* strip, size_t columns, float scale,
                                       float* out, size_t stride) {
    std::array<const float*, kRows> rows;
    std::array<Vector, 2 * kRows> sums;
    unrolled<kRows>([&](auto row) {
      rows[row] = left.data + std::min<size_t>(row, left.rows - 1) * left.row_stride;
      sums[2 * row] = sums[2 * row + 1] = splat(0);
    });
    for (size_t k = 0; k < left.columns; ++k) {
      unrolled<2 * kRows>([&](auto i) {
        sums[i] = hn::MulAdd(splat(rows[i / 2][k * left.column_stride]),
                             hn::Load(kFloats, strip + k * kColumns + i % 2 * kLanes), sums[i]);
      });
    }
    unrolled<2 * kRows>([&](auto i) {
      const size_t first = i % 2 * kLanes;
      if (i / 2 >= left.rows || first >= columns) return;
      const Vector value = hn::Mul(sums[i], splat(scale));
      float* to = out + i / 2 * stride + first;
      columns == kColumns ? hn::StoreU(value, kFloats, to) : hn::StoreN(value, kFloats, to, columns - first);
    });
  }

  hwy::AlignedVector<float> values_;
  size_t depth_ = 0;
};

// Over the first `visible` scores; the rest become 0.
HWY_INLINE void softmax(float* scores, size_t visible, size_t size) {
  const Vector highest = splat(highest_of(scores, visible));
  Vector sum = splat(0);
  for_each_vector(visible, [&](size_t i, auto part) {
    const Vector weight =
        exponential(hn::Max(hn::Sub(part.load_or(kLowest, scores + i), highest), splat(kNegligible)));
    sum = hn::Add(sum, weight);
    part.store(kFloats, weight, scores + i);
  });
  copy_scaled(scores, visible, 1 / hn::ReduceSum(kFloats, sum), scores);
  std::fill(scores + visible, scores + size, 0.F);
}

// Turns the gradient of a softmax's output into that of its input.
HWY_INLINE void softmax_backward(const float* weights, size_t size, float* gradient) {
  const Vector mean = splat(dot(weights, gradient, size));
  for_each_vector(size, [&](size_t i, auto part) {
    part.store(kFloats, hn::Mul(part.load(weights + i), hn::Sub(part.load(gradient + i), mean)),
               gradient + i);
  });
}

struct Head {
  explicit Head(const HeadView& view)
      : queries{view.queries, view.query_rows, view.width, 3 * view.model_width},
        keys{view.queries + view.model_width, view.key_rows, view.width, queries.row_stride},
        values{keys.data + view.model_width, view.key_rows, view.width, queries.row_stride},
        scale(1 / std::sqrt(static_cast<float>(view.width))),
        stride(hwy::RoundUpTo(view.key_rows, kLanes)),
        causal(view.causal),
        bias(view.bias) {}

  // Writes the attention weights of some queries to `out`.
  MatrixView weigh(const Strips& packed_keys, size_t first, size_t count, float* out) const {
    const MatrixView some = queries.slice(first, count);
    const size_t seen = causal ? first + some.rows : keys.rows;
    packed_keys.multiply(some, seen, scale, out, stride);
    for (size_t row = 0; row < some.rows; ++row) {
      if (bias != nullptr) add_scaled(bias - first - row, seen, 1, out + row * stride);
      softmax(out + row * stride, causal ? first + row + 1 : seen, seen);
    }
    return {out, some.rows, seen, stride};
  }

  MatrixView queries;
  MatrixView keys;
  MatrixView values;
  float scale;
  size_t stride;
  bool causal;
  const float* bias;
};

float* scratch(size_t size) {
  thread_local hwy::AlignedVector<float> space;
  space.resize(std::max(space.size(), size));
  return space.data();
}

void attend_head(const HeadView& view) {
  const Head head(view);
  thread_local Strips keys;
  thread_local Strips values;
  keys.pack(head.keys.transposed());
  values.pack(head.values);
  float* weights = scratch(kRows * head.stride);
  for (size_t first = 0; first < view.query_rows; first += kRows) {
    values.multiply(head.weigh(keys, first, kRows, weights), view.width, 1,
                    view.mixed + first * view.model_width, view.model_width);
  }
}

void attend_head_backward(const HeadView& view, float* gradients) {
  const Head head(view);
  const MatrixView upstream{view.mixed, view.query_rows, view.width, view.model_width};
  thread_local Strips right;
  const auto multiply = [&](MatrixView left, MatrixView by, float scale, float* out, size_t stride) {
    right.pack(by);
    right.multiply(left, by.columns, scale, out, stride);
  };
  float* slopes = scratch(2 * view.query_rows * head.stride);
  right.pack(head.keys.transposed());
  const MatrixView weights = head.weigh(right, 0, view.query_rows, slopes + view.query_rows * head.stride);
  multiply(upstream, head.values.transposed(), 1, slopes, head.stride);
  for (size_t row = 0; row < weights.rows; ++row)
    softmax_backward(weights.data + row * head.stride, weights.columns, slopes + row * head.stride);
  const MatrixView score_slopes{slopes, weights.rows, weights.columns, head.stride};
  multiply(score_slopes, head.keys, head.scale, gradients, head.queries.row_stride);
  multiply(score_slopes.transposed(), head.queries, head.scale, gradients + view.model_width,
           head.queries.row_stride);
  multiply(weights.transposed(), upstream, 1, gradients + 2 * view.model_width, head.queries.row_stride);
}

// Memory bounds this, so it reads the rows in order and packs nothing.
void attend_query(const QueryView& view) {
  const size_t model_width = view.heads * view.width;
  const size_t keys = view.key_rows;
  const float scale = 1 / std::sqrt(static_cast<float>(view.width));
  float* weights = scratch(view.heads * keys);
  for (size_t key = 0; key < keys; ++key) {
    const float* row = view.memory + 2 * key * model_width;
    for (size_t head = 0; head < view.heads; ++head)
      weights[head * keys + key] =
          scale * dot(view.query + head * view.width, row + head * view.width, view.width);
  }
  for (size_t head = 0; head < view.heads; ++head) {
    if (view.bias != nullptr)
      add_scaled(view.bias + head * view.bias_stride - (keys - 1), keys, 1, weights + head * keys);
    softmax(weights + head * keys, keys, keys);
  }
  std::fill_n(view.mixed, model_width, 0.F);
  for (size_t key = 0; key < keys; ++key) {
    const float* row = view.memory + (2 * key + 1) * model_width;
    for (size_t head = 0; head < view.heads; ++head)
      add_scaled(row + head * view.width, view.width, weights[head * keys + key],
                 view.mixed + head * view.width);
  }
}

}  // namespace detect::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace detect::nn::cpu {

HWY_EXPORT(attend_head);
HWY_EXPORT(attend_head_backward);
HWY_EXPORT(attend_query);

void attend_query(const QueryView& view) { HWY_DYNAMIC_DISPATCH(attend_query)(view); }

void attend_head(const HeadView& head) { HWY_DYNAMIC_DISPATCH(attend_head)(head); }

void attend_head_backward(const HeadView& head, float* gradients) {
  HWY_DYNAMIC_DISPATCH(attend_head_backward)(head, gradients);
}

}  // namespace detect::nn::cpu
#endif
