#include "nn/core/builder.hpp"

namespace detect::nn {

Builder Builder::with_biases(bool wanted) const {
  Builder changed = *this;
  changed.biased = wanted;
  return changed;
}

Builder Builder::in_floats() const {
  Builder changed = *this;
  changed.kernels = kernels->in_floats();
  return changed;
}

Tensor Builder::tensor(const std::string& name, at::IntArrayRef shape) const {
  if (parameters != nullptr && parameters->contains(name)) return parameters->at(name);
  Tensor loaded = source(name, shape).to(device);
  if (parameters == nullptr) return loaded;
  return (*parameters)[name] = loaded.clone().set_requires_grad(trainable);
}

LayerNorm Builder::norm(const std::string& name, const Architecture& architecture, int64_t width) const {
  if (width == 0) width = architecture.width;
  return {tensor(name + ".weight", {width}), biased ? tensor(name + ".bias", {width}) : Tensor(),
          architecture.epsilon, norm_type, kernels};
}

std::unique_ptr<Linear> Builder::product(std::vector<Tensor> weights) const {
  std::vector<Tensor> biases(weights.size());
  for (size_t i = 0; i < biases.size(); ++i) biases[i] = at::zeros({weights[i].size(0)}, device);
  return kernels->linear(std::move(weights), std::move(biases));
}

std::unique_ptr<Linear> Builder::linear(const std::vector<std::string>& names, int64_t inputs,
                                        int64_t outputs, bool transposed) const {
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  for (const std::string& name : names) {
    weights.push_back(transposed ? tensor(name + ".weight", {inputs, outputs}).t()
                                 : tensor(name + ".weight", {outputs, inputs}));
    biases.push_back(biased ? tensor(name + ".bias", {outputs}) : at::zeros({outputs}, device));
  }
  return kernels->linear(std::move(weights), std::move(biases));
}

Tensor fresh_weights(const std::string& name, at::IntArrayRef shape) {
  if (shape.size() >= 2) return at::empty(shape).normal_(0, 0.02);
  return at::empty(shape).fill_(name.ends_with(".bias") ? 0 : 1);
}

}  // namespace detect::nn
