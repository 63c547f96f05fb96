#pragma once

#include <functional>
#include <map>
#include <string>

#include "nn/core/kernels.hpp"

namespace detect::nn {

// Gives the fp32 tensor of that name, as transformers calls it, and of that shape; or throws.
using WeightSource = std::function<Tensor(const std::string& name, at::IntArrayRef shape)>;
using Parameters = std::map<std::string, Tensor>;

struct LayerNorm {
  Tensor weight;
  Tensor bias;
  double epsilon = 0;

  Tensor operator()(const Tensor& rows) const {
    return at::layer_norm(rows, weight.sizes(), weight, bias, epsilon);
  }
};

// Makes a network's layers from named weights.
struct Builder {
  WeightSource source;
  std::shared_ptr<const Kernels> kernels;
  at::Device device = at::kCPU;
  Parameters* parameters = nullptr;  // If set, every tensor is copied and listed there, to train or to save.
  bool trainable = false;

  Tensor tensor(const std::string& name, at::IntArrayRef shape) const;
  LayerNorm norm(const std::string& name, const Architecture& architecture) const;
  // One product for all of `names`. GPT-2 stores its weights transposed.
  std::unique_ptr<Linear> linear(const std::vector<std::string>& names, int64_t inputs, int64_t outputs,
                                 bool transposed = false) const;
};

// A new layer's weights as transformers draws them: normal, with zero biases and unit norms.
Tensor fresh_weights(const std::string& name, at::IntArrayRef shape);

}  // namespace detect::nn
