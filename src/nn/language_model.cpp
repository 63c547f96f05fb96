#include "detect/nn/language_model.hpp"

#include "detect/base/error.hpp"
#include "nn/backend.hpp"
#include "nn/core/network.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {
namespace {

CausalNetwork load_network(const fs::path& folder, const Batcher& batcher, const Runtime& runtime,
                           const Sequence& warm_up) {
  const Weights weights(folder);
  CausalNetwork network(read_decoder_config(folder), make_builder(runtime, weights));
  if (runtime.precision == "int8") network.next_token_statistics(batcher.warm_up(warm_up));
  weights.release_pages();  // Packed weights do not need the floats again.
  return network;
}

class Decoder final : public LanguageModel {
 public:
  Decoder(const fs::path& folder, const Runtime& runtime, const Sequence& warm_up, const fs::path& observer)
      : batcher_(read_decoder_config(folder), runtime),
        network_(load_network(folder, batcher_, runtime, warm_up)) {
    if (observer.empty()) return;
    const Architecture second = read_decoder_config(observer);
    if (second.vocabulary != batcher_.architecture.vocabulary)
      throw Error(folder.string() +
                  " and its observer have different vocabularies; choose two models with one tokenizer");
    batcher_.architecture.positions = std::min(batcher_.architecture.positions, second.positions);
    observer_.emplace(load_network(observer, batcher_, runtime, warm_up));
  }

  size_t max_tokens() const override { return batcher_.architecture.max_tokens(); }

  std::vector<Reading> read(std::span<const Sequence> sequences,
                            std::span<const size_t> layers) const override {
    if (!layers.empty() && std::cmp_greater(std::ranges::max(layers), batcher_.architecture.layers))
      throw UsageError(c10::str("\"options.layers\" must be at most ", batcher_.architecture.layers,
                                " for this base model"));
    std::vector<Reading> all(sequences.size());
    batcher_.for_each(sequences, [&](const Batch& batch, std::span<const size_t> indices) {
      for (const size_t i : indices) all[i] = {};  // The batch may be tried again.
      const Pass pass{.observe = [&](size_t layer, const Tensor& rows) {
        if (std::ranges::count(layers, layer) == 0) return;
        const Tensor scaled = at::rms_norm(rows, {rows.size(1)});
        for (size_t i = 0; i < indices.size(); ++i)
          std::ranges::copy(to_vector(scaled.slice(0, batch.offsets[i] + 1, batch.offsets[i + 1]).sum(0)),
                            std::back_inserter(all[indices[i]].states));
      }};
      const Tensor found = (observer_ ? network_.next_token_statistics(batch, pass, *observer_)
                                      : network_.next_token_statistics(batch, pass))
                               .cpu()
                               .contiguous();
      const auto* rows = static_cast<const TokenStatistics*>(found.const_data_ptr());
      for (size_t i = 0; i < indices.size(); ++i)
        all[indices[i]].tokens.assign(rows + batch.offsets[i], rows + batch.offsets[i + 1] - 1);
    });
    return all;
  }

 private:
  Batcher batcher_;
  CausalNetwork network_;
  std::optional<CausalNetwork> observer_;
};

}  // namespace

std::unique_ptr<LanguageModel> load_language_model(const fs::path& folder, const Runtime& runtime,
                                                   const Sequence& warm_up, const fs::path& observer) {
  return std::make_unique<Decoder>(folder, runtime, warm_up, observer);
}

}  // namespace detect::nn
