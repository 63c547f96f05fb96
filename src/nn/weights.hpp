#pragma once

#include "detect/store/safetensors.hpp"
#include "nn/core/builder.hpp"

namespace detect::nn {

// A safetensors file as fp32 tensors. Those stored as fp32 are not copied: they keep the file mapped.
class Weights {
 public:
  explicit Weights(const fs::path& path) : file_(std::make_shared<store::TensorFile>(path)) {}

  bool contains(const std::string& name, at::IntArrayRef shape) const;
  Tensor operator()(const std::string& name, at::IntArrayRef shape) const;
  void release_pages() const { file_->mapping().release_pages(); }

 private:
  std::string stored_name(const std::string& name) const;

  std::shared_ptr<store::TensorFile> file_;
};

// With `quantized`, large matrices are stored in 8 bits.
void add_weights(store::TensorWriter& writer, const Parameters& parameters, bool quantized);

}  // namespace detect::nn
