// Attention whose two products are of 16-bit integers, which processors multiply in pairs.
#include <hwy/aligned_allocator.h>

#include <array>
#include <numbers>

#include "nn/cpu/matrix_view.hpp"
#include "nn/cpu/vector_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/integer_attention.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace detect::nn::cpu::HWY_NAMESPACE {
namespace {

using Pair = int32_t;  // Two levels that are neighbours along a product's depth.
using Integers = hn::Vec<decltype(kIntegers)>;
using Halves = hn::Rebind<int16_t, Floats>;

constexpr size_t kRows = kLanes == 16 ? 12 : 5;  // With two vectors each, they fill the registers.
constexpr size_t kColumns = 2 * kLanes;
constexpr float kHighestLevel = 32767;
constexpr float kHighestValue = 8191;
constexpr float kLargestSum = 2e9;  // Within 32 bits.

// Hands `write` the row, the column and the value of each vector of left[kRows, depth] * strip[depth,
// kColumns].
template <class Write>
HWY_INLINE void multiply_tile(const Pair* left, size_t stride, const Pair* strip, size_t depth,
                              const Write& write) {
  const hn::Repartition<int16_t, Floats> levels;
  std::array<Integers, 2 * kRows> sums;
  std::array<Integers, 2 * kRows> odd_sums;  // Only some instruction sets keep these apart.
  unrolled<2 * kRows>([&](auto i) { sums[i] = odd_sums[i] = hn::Zero(kIntegers); });
  for (size_t k = 0; k < depth; ++k) {
    unrolled<2 * kRows>([&](auto i) {
      const auto factor = hn::BitCast(levels, hn::Set(kIntegers, left[i / 2 * stride + k]));
      const auto right = hn::BitCast(levels, hn::Load(kIntegers, strip + k * kColumns + i % 2 * kLanes));
      sums[i] = hn::ReorderWidenMulAccumulate(kIntegers, factor, right, sums[i], odd_sums[i]);
    });
  }
  unrolled<2 * kRows>([&](auto i) {
    write(i / 2, i % 2 * kLanes, hn::ConvertTo(kFloats, hn::RearrangeToOddPlusEven(sums[i], odd_sums[i])));
  });
}

// What makes its largest value `limit`.
HWY_INLINE float scale_to(float limit, MatrixView matrix) {
  Vector largest = splat(1e-4F);
  for (size_t row = 0; row < matrix.rows; ++row) {
    const float* values = matrix.data + row * matrix.row_stride;
    for_each_vector(matrix.columns,
                    [&](size_t i, auto part) { largest = hn::Max(largest, hn::Abs(part.load(values + i))); });
  }
  return limit / hn::ReduceMax(kFloats, largest);
}

// It writes whole vectors, so zeros follow the last level.
HWY_INLINE void write_levels(const float* values, size_t size, float scale, Pair* pairs) {
  for_each_vector(size, [&](size_t i, auto part) {
    hn::StoreU(hn::DemoteTo(Halves(), nearest(part.load(values + i), scale)), Halves(),
               reinterpret_cast<int16_t*>(pairs) + i);
  });
}

template <class T>
T* at_least(hwy::AlignedVector<T>& space, size_t size) {
  space.resize(std::max(space.size(), size));
  return space.data();
}

// Strips of kColumns keys.
void pack_keys(MatrixView keys, float scale, size_t depth, Pair* row_space, Pair* strips) {
  for (size_t key = 0; key < keys.rows; ++key) {
    write_levels(keys.data + key * keys.row_stride, keys.columns, scale, row_space);
    Pair* column = strips + key / kColumns * kColumns * depth + key % kColumns;
    for (size_t k = 0; k < depth; ++k) std::memcpy(column + k * kColumns, row_space + k, sizeof(Pair));
  }
}

// Strips of kColumns channels, in which a pair is of two keys.
void pack_values(MatrixView values, float scale, size_t depth, Pair* strips) {
  for (size_t k = 0; k < depth; ++k) {
    const float* even = values.data + 2 * k * values.row_stride;
    const float* odd = 2 * k + 1 < values.rows ? even + values.row_stride : even;
    for_each_vector(values.columns, [&](size_t i, auto part) {
      const auto level = [&](const float* row) { return nearest(part.load(row + i), scale); };
      hn::Store(hn::OrAnd(hn::ShiftLeft<16>(level(odd)), level(even), hn::Set(kIntegers, 0xFFFF)), kIntegers,
                strips + (i / kColumns * depth + k) * kColumns + i % kColumns);
    });
  }
}

// 2^x within 1e-4 of its value, for x from kNegligible to 0.
HWY_INLINE Vector power_of_two(Vector x) {
  const Vector rounded = hn::Add(x, splat(kRounder));
  const Vector rest = hn::Sub(x, hn::Sub(rounded, splat(kRounder)));
  Vector series = hn::MulAdd(rest, splat(0.05517167F), splat(0.24261113F));
  series = hn::MulAdd(hn::MulAdd(series, rest, splat(0.69326099F)), rest, splat(0.99992807F));
  return hn::BitCast(
      kFloats, hn::Add(hn::BitCast(kIntegers, series), hn::ShiftLeft<23>(hn::BitCast(kIntegers, rounded))));
}

// Writes each row's softmax of its scores times `scale` as levels, and returns what those sum to. The rows go
// through each step together, since one row's steps wait for each other.
HWY_INLINE std::array<float, kRows> weigh(float* scores, size_t size, size_t stride, float scale,
                                          Pair* weights) {
  std::array<Vector, kRows> shifts;
  std::array<Vector, kRows> sums;
  const Vector factor = splat(scale * std::numbers::log2e_v<float>);
  unrolled<kRows>([&](auto row) { shifts[row] = splat(kLowest); });
  for (size_t i = 0; i < size; i += kLanes)
    unrolled<kRows>(
        [&](auto row) { shifts[row] = hn::Max(shifts[row], hn::Load(kFloats, scores + row * stride + i)); });
  unrolled<kRows>([&](auto row) {
    shifts[row] = hn::Mul(hn::MaxOfLanes(kFloats, shifts[row]), factor);
    sums[row] = splat(0);
  });
  for (size_t i = 0; i < size; i += kLanes) {
    unrolled<kRows>([&](auto row) {
      float* part = scores + row * stride + i;
      const Vector weight =
          power_of_two(hn::Max(hn::MulSub(hn::Load(kFloats, part), factor, shifts[row]), splat(kNegligible)));
      sums[row] = hn::Add(sums[row], weight);
      hn::Store(weight, kFloats, part);
    });
  }
  std::array<float, kRows> totals;
  unrolled<kRows>([&](auto row) { totals[row] = hn::ReduceSum(kFloats, sums[row]); });
  for (size_t row = 0; row < kRows; ++row) {
    const float factor_of_row = std::min(kHighestLevel, kLargestSum / kHighestValue / totals[row]);
    write_levels(scores + row * stride, hwy::RoundUpTo(size, kLanes), factor_of_row, weights + row * stride);
    totals[row] *= factor_of_row;
  }
  return totals;
}

}  // namespace

HWY_FLATTEN void attend_head_in_16_bits(const HeadView& view) {
  const MatrixView queries{view.queries, view.query_rows, view.width, 3 * view.model_width};
  const MatrixView keys{queries.data + view.model_width, view.key_rows, view.width, queries.row_stride};
  const MatrixView values{keys.data + view.model_width, view.key_rows, view.width, queries.row_stride};
  const float limit = std::sqrt(kLargestSum / std::max<size_t>(view.width, 2));
  const float query_scale = scale_to(limit, queries);
  const float key_scale = scale_to(limit, keys);
  const float value_scale = scale_to(kHighestValue, values);
  const float to_score = 1 / query_scale / key_scale / std::sqrt(static_cast<float>(view.width));

  const size_t wide = hwy::RoundUpTo(view.width, kColumns);
  const size_t stride = hwy::RoundUpTo(view.key_rows, kColumns) + kLanes;
  const size_t width_pairs = hwy::DivCeil(view.width, 2);
  const size_t key_pairs = hwy::DivCeil(view.key_rows, 2);
  thread_local hwy::AlignedVector<Pair> pair_space;
  thread_local hwy::AlignedVector<float> score_space;
  Pair* key_strips = at_least(pair_space, (wide + kRows) * stride + kRows * wide);
  Pair* value_strips = key_strips + wide / 2 * stride;
  Pair* weights = value_strips + wide / 2 * stride;
  Pair* asking = weights + kRows * stride;
  float* scores = at_least(score_space, kRows * (stride + wide));
  float* mixed = scores + kRows * stride;
  pack_keys(keys, key_scale, width_pairs, asking, key_strips);
  pack_values(values, value_scale, key_pairs, value_strips);

  for (size_t first = 0; first < view.query_rows; first += kRows) {
    const size_t rows = std::min(kRows, view.query_rows - first);
    const size_t seen = view.causal ? first + rows : view.key_rows;
    for (size_t row = 0; row < rows; ++row)
      write_levels(queries.slice(first + row, 1).data, view.width, query_scale, asking + row * wide);
    for (size_t key = 0; key < seen; key += kColumns) {
      multiply_tile(asking, wide, key_strips + key * width_pairs, width_pairs,
                    [&](size_t row, size_t column, Vector sums) {
                      hn::Store(sums, kFloats, scores + row * stride + key + column);
                    });
    }
    for (size_t row = 0; row < rows; ++row) {
      float* own = scores + row * stride;
      if (view.bias != nullptr) add_scaled(view.bias - first - row, seen, 1 / to_score, own);
      for (size_t key = view.causal ? first + row + 1 : seen; key < hwy::RoundUpTo(seen, kLanes);
           key += kLanes)
        hn::StoreU(splat(kLowest), kFloats, own + key);
    }
    const auto totals = weigh(scores, seen, stride, to_score, weights);
    for (size_t channel = 0; channel < view.width; channel += kColumns) {
      multiply_tile(weights, stride, value_strips + channel * key_pairs, hwy::DivCeil(seen, 2),
                    [&](size_t row, size_t column, Vector sums) {
                      hn::Store(sums, kFloats, mixed + row * wide + channel + column);
                    });
    }
    for (size_t row = 0; row < rows; ++row)
      copy_scaled(mixed + row * wide, view.width, 1 / totals[row] / value_scale,
                  view.mixed + (first + row) * view.model_width);
  }
}

}  // namespace detect::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace detect::nn::cpu {

HWY_EXPORT(attend_head_in_16_bits);

void attend_head_in_16_bits(const HeadView& head) { HWY_DYNAMIC_DISPATCH(attend_head_in_16_bits)(head); }

}  // namespace detect::nn::cpu
#endif
