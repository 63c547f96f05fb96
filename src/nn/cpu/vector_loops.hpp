#pragma once

#include <cstddef>
#include <cstdint>

#include "nn/core/architecture.hpp"

// The loops around the int8 products, compiled for each instruction set and chosen at run time.
// Each works on one row or one sequence, so no result depends on the batch or the threads.
namespace detect::nn::cpu {

// A value is (level - zero) * scale.
struct RowScale {
  float scale;
  int32_t zero;
};

// Spreads (row - center) * factors over 0 to 255.
RowScale quantize_input(const float* row, const float* center, const float* factors, size_t size,
                        uint8_t* levels);

struct QuantizedWeights {
  float scale;
  int32_t level_sum;
  float offset;  // What the inputs' center adds to the product.
};

// Spreads (row - center) * factors over -limit to limit.
QuantizedWeights quantize_weights(const float* row, const float* center, const float* factors,
                                  const float* input_center, size_t size, int limit, int8_t* levels);

struct Columns {
  const float* scales;
  const int32_t* level_sums;
  const float* biases;
};

// Turns one row of integer sums into activated floats.
void dequantize(const int32_t* sums, RowScale row, Columns columns, size_t size, Activation activation,
                float* out);

// out[outputs] = weights[outputs, size] * row[size]
void multiply_row(const float* row, const float* weights, size_t size, size_t outputs, float* out);

struct NormView {
  const float* weights;
  const float* biases;  // May be null.
  float epsilon;
  bool centered;
};
void normalize(const float* row, size_t size, const NormView& norm, float* out);

// Turns each of `half` pairs, one value from each half of `from`, by its angle.
void turn(const float* from, const float* cosines, const float* sines, size_t half, float* to);

// Over some logits, with d their distance below `highest`: the sums of e^d, d e^d and d² e^d.
struct Moments {
  float highest;
  float mass;
  float first;
  float second;
  size_t above_target;
};
Moments logit_moments(const float* logits, size_t size, float target);

// One head of one sequence.
struct HeadView {
  const float* queries;  // In rows that hold every head's queries, then keys, then values.
  float* mixed;
  size_t model_width;
  size_t width;
  size_t query_rows;
  size_t key_rows;
  bool causal;
  const float* bias;  // Null, or this head's bias at a distance of 0.
};
void attend_head(const HeadView& head);
void attend_head_in_16_bits(const HeadView& head);  // Twice as fast, and within 0.1%.

// Reads the output's gradient from `mixed`, and writes the inputs' to `gradients`, laid out as `queries`.
void attend_head_backward(const HeadView& head, float* gradients);

// Every head of one query, which stands at the last key.
struct QueryView {
  const float* query;
  const float* memory;  // In rows that hold every head's keys, then values.
  float* mixed;
  size_t heads;
  size_t width;
  size_t key_rows;
  const float* bias;  // Null, or the first head's bias at a distance of 0.
  size_t bias_stride;
};
void attend_query(const QueryView& view);

}  // namespace detect::nn::cpu
