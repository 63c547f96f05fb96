// Helpers for the vector loops. Highway's guard lets this be included once for each instruction set.
#if defined(DETECT_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DETECT_VECTORS_INL
#undef DETECT_VECTORS_INL
#else
#define DETECT_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace detect::nn::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr hn::RebindToSigned<Floats> kIntegers;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
constexpr float kLowest = -1e30F;
constexpr float kNegligible = -60;  // e to this is nothing beside 1, and far from the slow subnormals.

HWY_INLINE Vector splat(float value) { return hn::Set(kFloats, value); }

// A whole vector, or the `count` lanes left at a row's end; the others load as 0.
template <bool kWhole>
struct Part {
  size_t count;

  template <class T>
  HWY_INLINE auto load(const T* from) const {
    return kWhole ? hn::LoadU(hn::Rebind<T, Floats>(), from)
                  : hn::LoadN(hn::Rebind<T, Floats>(), from, count);
  }
  HWY_INLINE Vector load_or(float filler, const float* from) const {
    return kWhole ? load(from) : hn::LoadNOr(splat(filler), kFloats, from, count);
  }
  template <class Tag>
  HWY_INLINE void store(Tag tag, hn::Vec<Tag> vector, hn::TFromD<Tag>* to) const {
    kWhole ? hn::StoreU(vector, tag, to) : hn::StoreN(vector, tag, to, count);
  }
};

template <class Body>
HWY_INLINE HWY_FLATTEN void for_each_vector(size_t size, const Body& body) {
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) body(i, Part<true>{kLanes});
  if (i < size) body(i, Part<false>{size - i});
}

// Calls body(0) to body(kCount - 1) with constants. Only then does GCC keep an array of vectors in registers.
template <size_t kCount, class Body>
HWY_INLINE HWY_FLATTEN void unrolled(const Body& body) {
  if constexpr (kCount > 0) {
    unrolled<kCount - 1>(body);
    body(std::integral_constant<size_t, kCount - 1>());
  }
}

// Adding this rounds a float below 2^22 to a whole number, whose bits are then its lowest.
constexpr float kRounder = 0x1.8p23F;

// The whole number nearest to value * scale. hn::NearestInt also guards against overflow, at twice the cost.
HWY_INLINE auto nearest(Vector value, float scale) {
  return hn::Sub(hn::BitCast(kIntegers, hn::MulAdd(value, splat(scale), splat(kRounder))),
                 hn::BitCast(kIntegers, splat(kRounder)));
}

// e^x within 4e-6 of its value, for |x| below 87: 2^n times a polynomial in what is left.
HWY_INLINE Vector exponential(Vector x) {
  const Vector rounded = hn::MulAdd(x, splat(1.442695041F), splat(kRounder));
  const auto power = hn::BitCast(kIntegers, rounded);
  const Vector rest = hn::NegMulAdd(hn::Sub(rounded, splat(kRounder)), splat(0.693147181F), x);
  Vector series = hn::MulAdd(rest, splat(1.F / 120), splat(1.F / 24));
  series = hn::MulAdd(series, rest, splat(1.F / 6));
  series = hn::MulAdd(series, rest, splat(0.5F));
  series = hn::MulAdd(series, rest, splat(1));
  series = hn::MulAdd(series, rest, splat(1));
  return hn::BitCast(kFloats, hn::Add(hn::BitCast(kIntegers, series), hn::ShiftLeft<23>(power)));
}

HWY_INLINE float highest_of(const float* values, size_t size) {
  Vector highest = splat(kLowest);
  for_each_vector(
      size, [&](size_t i, auto part) { highest = hn::Max(highest, part.load_or(kLowest, values + i)); });
  return hn::ReduceMax(kFloats, highest);
}

HWY_INLINE void copy_scaled(const float* from, size_t size, float scale, float* to) {
  for_each_vector(size, [&](size_t i, auto part) {
    part.store(kFloats, hn::Mul(part.load(from + i), splat(scale)), to + i);
  });
}

HWY_INLINE float dot(const float* left, const float* right, size_t size) {
  Vector sum = splat(0);
  for_each_vector(
      size, [&](size_t i, auto part) { sum = hn::MulAdd(part.load(left + i), part.load(right + i), sum); });
  return hn::ReduceSum(kFloats, sum);
}

HWY_INLINE void add_scaled(const float* from, size_t size, float scale, float* to) {
  for_each_vector(size, [&](size_t i, auto part) {
    part.store(kFloats, hn::MulAdd(part.load(from + i), splat(scale), part.load(to + i)), to + i);
  });
}

}  // namespace detect::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
