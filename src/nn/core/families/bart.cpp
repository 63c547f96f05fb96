// BART as a classifier: the decoder reads the text again, one place late, beside the encoder's rows.
#include "nn/core/families/family.hpp"

namespace detect::nn {
namespace {

auto embeddings_of(const Architecture& architecture, const Builder& builder, const Tensor& words,
                   const std::string& side) {
  constexpr int64_t kFirstPosition = 2;
  const Tensor positions = builder.tensor(side + "embed_positions.weight",
                                          {architecture.positions + kFirstPosition, architecture.width});
  return [=, norm = builder.norm(side + "layernorm_embedding", architecture)](const Tensor& ids,
                                                                              const Batch& batch) {
    return norm(at::embedding(words, ids) + at::embedding(positions, batch.positions + kFirstPosition));
  };
}

struct DecoderLayer {
  Block own;
  Block across;  // Its first half alone. Its projection gives the queries.
  std::shared_ptr<Linear> memory;
};

}  // namespace

Parts bart(const Architecture& architecture, const Builders& builders) {
  architecture.require("scale_embedding", "false");
  architecture.require("decoder_attention_heads", std::to_string(architecture.heads));
  const LayerNames names{{"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"},
                         "self_attn.out_proj",
                         "self_attn_layer_norm",
                         "fc1",
                         "fc2",
                         "final_layer_norm"};
  const int64_t width = architecture.width;
  const Tensor words = builders.lower.tensor("model.shared.weight", {architecture.vocabulary, width});
  Stack encoder{[embed = embeddings_of(architecture, builders.lower, words, "model.encoder.")](
                    const Batch& batch) { return embed(batch.ids, batch); }};
  for (int64_t i = 0; i < architecture.layers; ++i)
    encoder.layers.emplace_back(
        bert_layer(architecture, builders.of(i), c10::str("model.encoder.layers.", i, "."), names));
  std::vector<DecoderLayer> decoder;
  for (int64_t i = 0; i < architecture.size("decoder_layers", architecture.layers); ++i) {
    const Builder& builder = builders.of(architecture.layers + i);  // Its layers count on from the encoder's.
    const std::string layer = c10::str("model.decoder.layers.", i, ".");
    const std::string across = layer + "encoder_attn.";
    decoder.push_back({bert_layer(architecture, builder, layer, names),
                       {.kernels = builder.kernels,
                        .heads = architecture.heads,
                        .projection = builder.linear({across + "q_proj"}, width, width),
                        .attention_output = builder.linear({across + "out_proj"}, width, width),
                        .attention_norm = builder.norm(layer + "encoder_attn_layer_norm", architecture)},
                       builder.linear({across + "k_proj", across + "v_proj"}, width, width)});
  }
  const auto body = [=, embed = embeddings_of(architecture, builders.lower, words, "model.decoder."),
                     start = architecture.size("decoder_start_token_id", 2)](const Batch& batch,
                                                                             const Pass& pass) {
    const Tensor read = encoder(batch, pass);
    Tensor rows = drop_out(embed(batch.ids.roll(1).where(batch.positions > 0, start), batch), pass.dropout);
    for (const auto& [own, across, memory] : decoder) {
      rows =
          own.attend(rows, (*own.projection)(rows, Activation::none), batch, Attention::causal, pass.dropout);
      const Tensor projected =
          at::cat({(*across.projection)(rows, Activation::none), (*memory)(read, Activation::none)}, 1);
      rows = own.feed(across.attend(rows, projected, batch, Attention::full, pass.dropout), pass.dropout);
    }
    return rows;
  };
  return {body,
          {.dense = "classification_head.dense",
           .output = "classification_head.out_proj",
           .pooling = Pooling::last}};
}

}  // namespace detect::nn
