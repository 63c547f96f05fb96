#include "nn/cpu/vector_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/vector_loops.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each instruction set.
#include "nn/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace detect::nn::cpu::HWY_NAMESPACE {

RowScale quantize_input(const float* row, const float* center, const float* factors, size_t size,
                        uint8_t* levels) {
  const hn::Rebind<uint8_t, Floats> bytes;
  const auto smoothed = [&](size_t i, auto part) {
    return hn::Mul(hn::Sub(part.load(row + i), part.load(center + i)), part.load(factors + i));
  };
  Vector lowest = splat(0);
  Vector highest = splat(0);
  for_each_vector(size, [&](size_t i, auto part) {
    lowest = hn::Min(lowest, smoothed(i, part));
    highest = hn::Max(highest, smoothed(i, part));
  });
  const float low = hn::ReduceMin(kFloats, lowest);
  const float scale = std::max(hn::ReduceMax(kFloats, highest) - low, 1e-20F) / 255;
  const int32_t zero = std::lround(-low / scale);
  for_each_vector(size, [&](size_t i, auto part) {
    part.store(bytes,
               hn::DemoteTo(bytes, hn::Add(nearest(smoothed(i, part), 1 / scale), hn::Set(kIntegers, zero))),
               levels + i);
  });
  return {scale, zero};
}

QuantizedWeights quantize_weights(const float* row, const float* center, const float* factors,
                                  const float* input_center, size_t size, int limit, int8_t* levels) {
  const hn::Rebind<int8_t, Floats> bytes;
  const auto centered = [&](size_t i, auto part) {
    return hn::Sub(part.load(row + i), part.load(center + i));
  };
  Vector largest = splat(1e-20F);
  Vector offset = splat(0);
  for_each_vector(size, [&](size_t i, auto part) {
    largest = hn::Max(largest, hn::Abs(hn::Mul(centered(i, part), part.load(factors + i))));
    offset = hn::MulAdd(centered(i, part), part.load(input_center + i), offset);
  });
  const float scale = hn::ReduceMax(kFloats, largest) / limit;
  auto sum = hn::Zero(kIntegers);
  for_each_vector(size, [&](size_t i, auto part) {
    const auto level =
        hn::NearestInt(hn::Mul(hn::Mul(centered(i, part), part.load(factors + i)), splat(1 / scale)));
    sum = hn::Add(sum, level);
    part.store(bytes, hn::DemoteTo(bytes, level), levels + i);
  });
  return {scale, hn::ReduceSum(kIntegers, sum), hn::ReduceSum(kFloats, offset)};
}

// Both GELUs are x * sigmoid(an odd polynomial): exactly so for tanh's, and within 3e-5 for erf's.
template <Activation kActivation>
HWY_INLINE Vector activate(Vector x) {
  if constexpr (kActivation == Activation::none) return x;
  if constexpr (kActivation == Activation::relu) return hn::Max(x, splat(0));
  if constexpr (kActivation == Activation::silu)
    return hn::Div(
        x, hn::Add(splat(1), exponential(hn::Clamp(hn::Neg(x), splat(kNegligible), splat(-kNegligible)))));
  const Vector bounded = hn::Clamp(x, splat(-7), splat(7));
  const Vector square = hn::Mul(bounded, bounded);
  const Vector slope = kActivation == Activation::gelu
                           ? hn::MulAdd(hn::MulAdd(square, splat(7.030336e-4F), splat(-7.401129e-2F)), square,
                                        splat(-1.5950158F))
                           : hn::MulAdd(square, splat(-7.135482e-2F), splat(-1.5957691F));
  return hn::Div(x, hn::Add(splat(1), exponential(hn::Mul(slope, bounded))));
}

template <Activation kActivation>
void dequantize_with(const int32_t* sums, RowScale row, Columns columns, size_t size, float* out) {
  for_each_vector(size, [&](size_t i, auto part) {
    const auto shift = hn::Mul(hn::Set(kIntegers, row.zero), part.load(columns.level_sums + i));
    const Vector sum = hn::ConvertTo(kFloats, hn::Sub(part.load(sums + i), shift));
    const Vector scale = hn::Mul(splat(row.scale), part.load(columns.scales + i));
    part.store(kFloats, activate<kActivation>(hn::MulAdd(sum, scale, part.load(columns.biases + i))),
               out + i);
  });
}

void dequantize(const int32_t* sums, RowScale row, Columns columns, size_t size, Activation activation,
                float* out) {
  if (activation == Activation::none) dequantize_with<Activation::none>(sums, row, columns, size, out);
  if (activation == Activation::relu) dequantize_with<Activation::relu>(sums, row, columns, size, out);
  if (activation == Activation::silu) dequantize_with<Activation::silu>(sums, row, columns, size, out);
  if (activation == Activation::gelu) dequantize_with<Activation::gelu>(sums, row, columns, size, out);
  if (activation == Activation::gelu_tanh)
    dequantize_with<Activation::gelu_tanh>(sums, row, columns, size, out);
}

void multiply_row(const float* row, const float* weights, size_t size, size_t outputs, float* out) {
  for (size_t i = 0; i < outputs; ++i) out[i] = dot(row, weights + i * size, size);
}

void normalize(const float* row, size_t size, const NormView& norm, float* out) {
  Vector sum = splat(0);
  if (norm.centered)
    for_each_vector(size, [&](size_t i, auto part) { sum = hn::Add(sum, part.load(row + i)); });
  const float mean = hn::ReduceSum(kFloats, sum) / size;
  const auto centered = [&](size_t i, auto part) {
    return hn::Sub(part.load_or(mean, row + i), splat(mean));
  };
  Vector squares = splat(0);
  for_each_vector(size, [&](size_t i, auto part) {
    squares = hn::MulAdd(centered(i, part), centered(i, part), squares);
  });
  const Vector scale = splat(1 / std::sqrt(hn::ReduceSum(kFloats, squares) / size + norm.epsilon));
  const float* weights = norm.weights;
  const float* biases = norm.biases;
  for_each_vector(size, [&](size_t i, auto part) {
    const Vector bias = biases != nullptr ? part.load(biases + i) : splat(0);
    part.store(kFloats, hn::MulAdd(hn::Mul(centered(i, part), scale), part.load(weights + i), bias), out + i);
  });
}

void turn(const float* from, const float* cosines, const float* sines, size_t half, float* to) {
  for_each_vector(half, [&](size_t i, auto part) {
    const Vector first = part.load(from + i);
    const Vector second = part.load(from + half + i);
    part.store(kFloats, hn::NegMulAdd(second, part.load(sines + i), hn::Mul(first, part.load(cosines + i))),
               to + i);
    part.store(kFloats, hn::MulAdd(first, part.load(sines + i), hn::Mul(second, part.load(cosines + i))),
               to + half + i);
  });
}

Moments logit_moments(const float* logits, size_t size, float target) {
  const float highest = highest_of(logits, size);
  Vector mass = splat(0);
  Vector first = splat(0);
  Vector second = splat(0);
  size_t above = 0;
  for_each_vector(size, [&](size_t i, auto part) {
    const Vector logit = part.load_or(kLowest, logits + i);
    above += hn::CountTrue(kFloats, hn::Gt(logit, splat(target)));
    const Vector distance = hn::Max(hn::Sub(logit, splat(highest)), splat(kNegligible));
    const Vector weight = exponential(distance);
    const Vector weighted = hn::Mul(weight, distance);
    mass = hn::Add(mass, weight);
    first = hn::Add(first, weighted);
    second = hn::MulAdd(weighted, distance, second);
  });
  return {highest, hn::ReduceSum(kFloats, mass), hn::ReduceSum(kFloats, first),
          hn::ReduceSum(kFloats, second), above};
}

}  // namespace detect::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace detect::nn::cpu {

HWY_EXPORT(quantize_input);
HWY_EXPORT(quantize_weights);
HWY_EXPORT(dequantize);
HWY_EXPORT(logit_moments);
HWY_EXPORT(turn);
HWY_EXPORT(normalize);
HWY_EXPORT(multiply_row);

void multiply_row(const float* row, const float* weights, size_t size, size_t outputs, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_row)(row, weights, size, outputs, out);
}

void normalize(const float* row, size_t size, const NormView& norm, float* out) {
  HWY_DYNAMIC_DISPATCH(normalize)(row, size, norm, out);
}

void turn(const float* from, const float* cosines, const float* sines, size_t half, float* to) {
  HWY_DYNAMIC_DISPATCH(turn)(from, cosines, sines, half, to);
}

RowScale quantize_input(const float* row, const float* center, const float* factors, size_t size,
                        uint8_t* levels) {
  return HWY_DYNAMIC_DISPATCH(quantize_input)(row, center, factors, size, levels);
}

QuantizedWeights quantize_weights(const float* row, const float* center, const float* factors,
                                  const float* input_center, size_t size, int limit, int8_t* levels) {
  return HWY_DYNAMIC_DISPATCH(quantize_weights)(row, center, factors, input_center, size, limit, levels);
}

void dequantize(const int32_t* sums, RowScale row, Columns columns, size_t size, Activation activation,
                float* out) {
  HWY_DYNAMIC_DISPATCH(dequantize)(sums, row, columns, size, activation, out);
}

Moments logit_moments(const float* logits, size_t size, float target) {
  return HWY_DYNAMIC_DISPATCH(logit_moments)(logits, size, target);
}

}  // namespace detect::nn::cpu
#endif
