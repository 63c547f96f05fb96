#pragma once

#include "nn/core/kernels.hpp"

namespace detect::nn {

// The tuned CPU path, without gradients. Each product packs its weights on its first input, from which it
// learns the channels' ranges: so a network must first be run on one fixed sequence of ordinary text.
// After that, a sequence's result depends on that sequence alone.
std::shared_ptr<const Kernels> int8_kernels();

}  // namespace detect::nn
