#include "detect/nn/language_model.hpp"

#include "nn/backend.hpp"
#include "nn/core/gpt2.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {
namespace {

class Decoder final : public LanguageModel {
 public:
  Decoder(Batcher batcher, const Builder& builder, const Sequence& warm_up)
      : batcher_(std::move(batcher)), network_(batcher_.architecture, builder) {
    network_.next_token_statistics(batcher_.warm_up(warm_up));
  }

  size_t max_tokens() const override { return batcher_.architecture.max_tokens(); }

  std::vector<std::vector<TokenStatistics>> statistics(std::span<const Sequence> sequences) const override {
    std::vector<std::vector<TokenStatistics>> all(sequences.size());
    batcher_.for_each(sequences, [&](const Batch& batch, std::span<const size_t> indices) {
      const Tensor found = network_.next_token_statistics(batch).cpu().contiguous();
      const auto* rows = static_cast<const TokenStatistics*>(found.const_data_ptr());
      for (size_t i = 0; i < indices.size(); ++i)
        all[indices[i]].assign(rows + batch.offsets[i], rows + batch.offsets[i + 1] - 1);
    });
    return all;
  }

 private:
  Batcher batcher_;
  Gpt2 network_;
};

}  // namespace

std::unique_ptr<LanguageModel> load_language_model(const fs::path& folder, const Runtime& runtime,
                                                   const Sequence& warm_up) {
  const Architecture architecture = read_decoder_config(folder);
  const Weights weights(folder / "model.safetensors");
  const Builder builder = make_builder(runtime, weights);
  auto model = std::make_unique<Decoder>(Batcher{architecture, builder.device, runtime.precision == "bf16"},
                                         builder, warm_up);
  weights.release_pages();  // Packed weights do not need the floats again.
  return model;
}

}  // namespace detect::nn
