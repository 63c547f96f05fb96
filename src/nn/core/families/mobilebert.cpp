// MobileBERT: narrow layers between bottlenecks.
#include "nn/core/families/family.hpp"

namespace detect::nn {
namespace {

Builder with_norms(Builder builder, const Architecture& architecture) {
  if (architecture.text("normalization_type", "no_norm") == "no_norm")
    builder.norm_type = LayerNorm::Type::scale_only;
  return builder;
}

struct Bottleneck {
  Bottleneck(const Architecture& architecture, const Builder& builder, const std::string& name,
             int64_t inputs, int64_t outputs)
      : dense(builder.linear({name + ".dense"}, inputs, outputs)),
        norm(builder.norm(name + ".LayerNorm", architecture, outputs)) {}

  Tensor operator()(const Tensor& rows) const { return norm((*dense)(rows, Activation::none)); }

  std::shared_ptr<Linear> dense;
  LayerNorm norm;
};

auto layer_of(const Architecture& architecture, const Builder& builder, const std::string& layer) {
  Architecture narrow = architecture;
  narrow.width = architecture.size("intra_bottleneck_size", 128);
  const Bottleneck input(architecture, builder, layer + "bottleneck.input", architecture.width, narrow.width);
  const Bottleneck shared(architecture, builder, layer + "bottleneck.attention", architecture.width,
                          narrow.width);
  const Bottleneck output(architecture, builder, layer + "output.bottleneck", narrow.width,
                          architecture.width);
  const std::string self = layer + "attention.self.";
  const std::shared_ptr<Linear> queries_and_keys =
      builder.linear({self + "query", self + "key"}, narrow.width, narrow.width);
  const std::shared_ptr<Linear> values = builder.linear({self + "value"}, architecture.width, narrow.width);
  std::vector<Block> blocks;  // They differ in their second halves alone.
  for (int64_t i = 0, count = architecture.size("num_feedforward_networks", 4); i < count; ++i) {
    const std::string part = i + 1 < count ? c10::str("ffn.", i, ".") : "";
    blocks.push_back(bert_layer(narrow, builder, layer,
                                {.projection = {},
                                 .expansion = part + "intermediate.dense",
                                 .contraction = part + "output.dense",
                                 .feed_forward_norm = part + "output.LayerNorm"}));
  }
  return [=](Tensor rows, const Batch& batch, Attention attention, double dropout) {
    const Tensor projected =
        at::cat({(*queries_and_keys)(shared(rows), Activation::none), (*values)(rows, Activation::none)}, 1);
    Tensor inner = blocks[0].attend(input(rows), projected, batch, attention, 0);
    for (const Block& block : blocks) inner = block.feed(inner, 0);
    if (attention == Attention::first_token) rows = rows.index_select(0, batch.first_rows);
    return output.norm(rows + drop_out((*output.dense)(inner, Activation::none), dropout));
  };
}

// A token is read together with its two neighbours.
auto embeddings_of(const Architecture& architecture, const Builder& builder) {
  const std::string prefix = "mobilebert.embeddings.";
  const int64_t embedded = architecture.size("embedding_size", 128);
  const Tensor words = builder.tensor(prefix + "word_embeddings.weight", {architecture.vocabulary, embedded});
  const Tensor positions =
      builder.tensor(prefix + "position_embeddings.weight", {architecture.positions, architecture.width});
  const Tensor types = builder.tensor(prefix + "token_type_embeddings.weight",
                                      {architecture.size("type_vocab_size", 2), architecture.width});
  const std::shared_ptr<Linear> widen =
      builder.in_floats().linear({prefix + "embedding_transformation"}, 3 * embedded, architecture.width);
  return [=, norm = builder.norm(prefix + "LayerNorm", architecture)](const Batch& batch) {
    const Tensor own = at::embedding(words, batch.ids);
    const Tensor follows = (batch.positions > 0).unsqueeze(1);
    const Tensor three = at::cat({(own * follows).roll(-1, 0), own, own.roll(1, 0) * follows}, 1);
    return norm((*widen)(three, Activation::none) + at::embedding(positions, batch.positions) + types[0]);
  };
}

}  // namespace

Parts mobilebert(const Architecture& architecture, const Builders& builders) {
  for (const char* key : {"trigram_input", "use_bottleneck", "key_query_shared_bottleneck"})
    architecture.require(key, "true");
  architecture.require("use_bottleneck_attention", "false");
  Stack stack{embeddings_of(architecture, with_norms(builders.lower, architecture))};
  for (int64_t i = 0; i < architecture.layers; ++i)
    stack.layers.emplace_back(layer_of(architecture, with_norms(builders.of(i), architecture),
                                       c10::str("mobilebert.encoder.layer.", i, ".")));
  return {stack, {architecture.flag("classifier_activation", true) ? "mobilebert.pooler.dense" : ""}};
}

}  // namespace detect::nn
