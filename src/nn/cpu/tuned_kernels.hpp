#pragma once

#include "nn/core/kernels.hpp"
#include "nn/cpu/vector_loops.hpp"

namespace detect::nn {

// The tuned CPU path, without gradients. Each product packs its weights on its first input, from which it
// learns the channels' ranges: so a network must first be run on one fixed sequence of ordinary text.
// After that, a sequence's result depends on that sequence alone.
std::shared_ptr<const Kernels> int8_kernels();

// With gradients: products in bf16 where the processor has it, and attention without padding.
std::shared_ptr<const Kernels> tuned_training_kernels();

// The attention of both. Queries, keys and values are fp32 and contiguous.
Tensor attend_unpadded(const Tensor& projected, const std::vector<int64_t>& offsets, int64_t heads,
                       Attention attention, const Tensor& bias, void (*attend_head)(const cpu::HeadView&));

}  // namespace detect::nn
