#include "nn/weights.hpp"

#include "detect/base/error.hpp"

namespace detect::nn {

// A base model's file leaves out the family's prefix, and early BERTs call a norm's weights gamma and beta.
std::string Weights::stored_name(const std::string& name) const {
  const std::string stem = name.substr(0, name.rfind('.') + 1);
  for (const std::string& full : {name, stem + (name.ends_with(".weight") ? "gamma" : "beta")}) {
    for (const std::string& spelling : {full, full.substr(full.find('.') + 1)}) {
      if (file_->contains(spelling)) return spelling;
    }
  }
  return name;
}

bool Weights::contains(const std::string& name, at::IntArrayRef shape) const {
  return file_->contains(stored_name(name)) && shape.equals(file_->at(stored_name(name)).shape);
}

Tensor Weights::operator()(const std::string& name, at::IntArrayRef shape) const {
  const store::StoredTensor& stored = file_->at(stored_name(name));
  if (!shape.equals(stored.shape)) {
    throw Error(c10::str(file_->path().string(), ": ", name, " has the shape ", at::IntArrayRef(stored.shape),
                         ", but config.json says ", shape));
  }
  if (stored.dtype == "I8") {
    const auto floats = std::make_shared<std::vector<float>>(file_->dequantized(stored_name(name)));
    return at::from_blob(floats->data(), shape, [floats](void*) {}, at::kFloat);
  }
  static const std::map<std::string, at::ScalarType> types{
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}};
  if (!types.contains(stored.dtype))
    throw Error(c10::str(file_->path().string(), ": ", name, " is of type ", stored.dtype, ", not a float"));
  return at::from_blob(
             const_cast<char*>(stored.bytes.data()), shape, [file = file_](void*) {}, types.at(stored.dtype))
      .to(at::kFloat);
}

void add_weights(store::TensorWriter& writer, const Parameters& parameters, bool quantized) {
  constexpr int64_t kFewRows = 8;  // The head and the token types: tiny, and every score passes through them.
  for (const auto& [name, tensor] : parameters) {
    const std::vector<float> values = to_vector(tensor);
    if (quantized && tensor.dim() == 2 && tensor.size(0) > kFewRows) {
      writer.add_quantized(name, values, tensor.size(0));
    } else {
      writer.add<float>(name, values, tensor.sizes().vec());
    }
  }
}

}  // namespace detect::nn
