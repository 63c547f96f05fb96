#include "detect/nn/language_model.hpp"

#include "nn/backend.hpp"
#include "nn/core/gpt2.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {
namespace {

class Decoder final : public LanguageModel {
 public:
  Decoder(const Architecture& architecture, const Builder& builder, const Sequence& warm_up)
      : architecture_(architecture), device_(builder.device), network_(architecture, builder) {
    network_.next_token_statistics(warm_up_batch(warm_up, architecture, device_));
  }

  size_t max_tokens() const override { return architecture_.max_tokens(); }

  std::vector<std::vector<TokenStatistics>> statistics(std::span<const Sequence> sequences) const override {
    std::vector<std::vector<TokenStatistics>> all(sequences.size());
    for_each_batch(sequences, architecture_, device_, [&](const Batch& batch, std::span<const size_t> indices) {
      const Tensor found = network_.next_token_statistics(batch).cpu().contiguous();
      const auto* rows = static_cast<const TokenStatistics*>(found.const_data_ptr());
      for (size_t i = 0; i < indices.size(); ++i) all[indices[i]].assign(rows + batch.offsets[i], rows + batch.offsets[i + 1] - 1);
    });
    return all;
  }

 private:
  Architecture architecture_;
  at::Device device_;
  Gpt2 network_;
};

}  // namespace

std::unique_ptr<LanguageModel> load_language_model(const fs::path& folder, const Runtime& runtime, const Sequence& warm_up) {
  const Architecture architecture = read_decoder_config(folder);
  const Weights weights(folder / "model.safetensors");
  auto model = std::make_unique<Decoder>(architecture, make_builder(runtime, weights), warm_up);
  weights.release_pages();  // Packed weights do not need the floats again.
  return model;
}

}  // namespace detect::nn
