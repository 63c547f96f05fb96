#pragma once

#include <functional>
#include <map>
#include <string>

#include "nn/core/kernels.hpp"

namespace detect::nn {

// Gives the fp32 tensor of that name, as transformers calls it, and of that shape; or throws.
using WeightSource = std::function<Tensor(const std::string& name, at::IntArrayRef shape)>;
using Parameters = std::map<std::string, Tensor>;

// Makes a network's layers from named weights.
struct Builder {
  WeightSource source;
  std::shared_ptr<const Kernels> kernels;
  at::Device device = at::kCPU;
  Parameters* parameters = nullptr;  // If set, every tensor is copied and listed there, to train or to save.
  bool trainable = false;
  bool biased = true;  // Whether norms and products have biases.
  LayerNorm::Type norm_type = LayerNorm::Type::centered;

  Builder with_biases(bool wanted) const;
  Builder in_floats() const;

  Tensor tensor(const std::string& name, at::IntArrayRef shape) const;
  LayerNorm norm(const std::string& name, const Architecture& architecture, int64_t width = 0) const;
  // One product for all of `names`. GPT-2 stores its weights transposed.
  std::unique_ptr<Linear> linear(const std::vector<std::string>& names, int64_t inputs, int64_t outputs,
                                 bool transposed = false) const;
  // From weights in hand, each [outputs, inputs], without biases.
  std::unique_ptr<Linear> product(std::vector<Tensor> weights) const;
};

// A new layer's weights as transformers draws them: normal, with zero biases and unit norms.
Tensor fresh_weights(const std::string& name, at::IntArrayRef shape);

}  // namespace detect::nn
