#include <hwy/aligned_allocator.h>

#include <array>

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

// out[kRows, kColumns] = left[kRows, depth] * strip[depth, kColumns]
HWY_INLINE void multiply_tile(const float* left, size_t left_stride, const float* strip, size_t depth, float* out, size_t out_stride) {
  std::array<Vector, 2 * kRows> sums;
  HWY_UNROLL(12)
  for (Vector& sum : sums) sum = splat(0);
  for (size_t k = 0; k < depth; ++k) {
    const Vector low = hn::Load(kFloats, strip + k * kColumns);
    const Vector high = hn::Load(kFloats, strip + k * kColumns + kLanes);
    HWY_UNROLL(6)
    for (size_t row = 0; row < kRows; ++row) {
      const Vector factor = splat(left[row * left_stride + k]);
      sums[2 * row] = hn::MulAdd(factor, low, sums[2 * row]);
      sums[2 * row + 1] = hn::MulAdd(factor, high, sums[2 * row + 1]);
    }
  }
  HWY_UNROLL(12)
  for (size_t i = 0; i < sums.size(); ++i) hn::Store(sums[i], kFloats, out + i / 2 * out_stride + i % 2 * kLanes);
}

// Replaces the first `visible` scores by unnormalised weights and the rest by 0. Returns the weights' sum.
HWY_INLINE float weigh(float* scores, size_t visible, size_t size) {
  const Vector highest = splat(highest_of(scores, visible));
  Vector sum = splat(0);
  for_each_vector(visible, [&](size_t i, auto part) {
    const Vector weight = exponential(hn::Max(hn::Sub(part.load_or(kLowest, scores + i), highest), splat(kNegligible)));
    sum = hn::Add(sum, weight);
    part.store(kFloats, weight, scores + i);
  });
  std::fill(scores + visible, scores + size, 0.F);
  return hn::ReduceSum(kFloats, sum);
}

HWY_INLINE void copy_scaled(const float* from, size_t size, float scale, float* to) {
  for_each_vector(size, [&](size_t i, auto part) { part.store(kFloats, hn::Mul(part.load(from + i), splat(scale)), to + i); });
}

void attend_head(const HeadView& head) {
  const size_t keys = hwy::RoundUpTo(head.key_rows, kColumns);
  const size_t width = hwy::RoundUpTo(head.width, kColumns);
  thread_local hwy::AlignedVector<float> space;
  space.assign(2 * keys * width + kRows * (keys + 2 * width), 0);
  float* key_strips = space.data();                  // [keys / kColumns][width][kColumns]
  float* value_strips = key_strips + keys * width;   // [width / kColumns][keys][kColumns]
  float* scores = value_strips + keys * width;
  float* queries = scores + kRows * keys;
  float* mixed = queries + kRows * width;

  for (size_t key = 0; key < head.key_rows; ++key) {
    float* column = key_strips + key / kColumns * width * kColumns + key % kColumns;
    const float* row = head.keys + key * head.stride;
    for (size_t i = 0; i < head.width; ++i) column[i * kColumns] = row[i];
    for (size_t i = 0; i < head.width; i += kColumns) {
      copy_scaled(head.values + key * head.stride + i, std::min(kColumns, head.width - i), 1, value_strips + i * keys + key * kColumns);
    }
  }
  const float scale = 1 / std::sqrt(static_cast<float>(head.width));
  for (size_t first = 0; first < head.query_rows; first += kRows) {
    const size_t rows = std::min(kRows, head.query_rows - first);
    const size_t seen = head.causal ? first + rows : head.key_rows;
    for (size_t row = 0; row < rows; ++row) copy_scaled(head.queries + (first + row) * head.stride, head.width, scale, queries + row * width);
    for (size_t key = 0; key < seen; key += kColumns) multiply_tile(queries, width, key_strips + key * width, head.width, scores + key, keys);
    std::array<float, kRows> sums{};
    for (size_t row = 0; row < rows; ++row) sums[row] = weigh(scores + row * keys, head.causal ? first + row + 1 : seen, seen);
    for (size_t i = 0; i < width; i += kColumns) multiply_tile(scores, keys, value_strips + i * keys, seen, mixed + i, width);
    for (size_t row = 0; row < rows; ++row) copy_scaled(mixed + row * width, head.width, 1 / sums[row], head.out + (first + row) * head.out_stride);
  }
}

}  // namespace detect::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace detect::nn::cpu {

HWY_EXPORT(attend_head);

void attend_head(const HeadView& head) { HWY_DYNAMIC_DISPATCH(attend_head)(head); }

}  // namespace detect::nn::cpu
#endif
