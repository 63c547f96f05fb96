// DeBERTa, and its second and third versions: attention between contents and distances.
#include <algorithm>
#include <cmath>

#include "detect/base/error.hpp"
#include "nn/core/families/family.hpp"

namespace detect::nn {
namespace {

// The table's row for each distance from 1 - longest up. With buckets, far distances share rows.
std::vector<int64_t> table_rows(int64_t longest, int64_t span, int64_t buckets, int64_t farthest) {
  const int64_t exact = buckets / 2;
  std::vector<int64_t> rows;
  for (int64_t distance = 1 - longest; distance < longest; ++distance) {
    int64_t size = std::abs(distance);
    if (buckets > 0 && size > exact)  // In single precision, as transformers has it.
      size = exact + std::ceil(std::log(static_cast<float>(size) / exact) /
                               std::log(static_cast<float>(farthest - 1) / exact) * (exact - 1));
    rows.push_back(std::clamp((distance < 0 ? -size : size) + span, int64_t{0}, 2 * span - 1));
  }
  return rows;
}

PairScores disentangled(const Architecture& architecture, const Builders& builders, int64_t layer,
                        const std::string& self) {
  const int64_t width = architecture.width;
  const int64_t given = architecture.size("max_relative_positions", -1);
  const int64_t farthest = given > 0 ? given : architecture.positions;
  const int64_t buckets = architecture.size("position_buckets", -1);
  const int64_t span = buckets > 0 ? buckets : farthest;
  const Tensor table = builders.lower.tensor("deberta.encoder.rel_embeddings.weight", {2 * span, width});
  const LayerNorm norm = architecture.text("norm_rel_ebd") == "layer_norm"
                             ? builders.lower.norm("deberta.encoder.LayerNorm", architecture)
                             : LayerNorm{};
  const bool first = architecture.family == "deberta";
  const std::string own = architecture.flag("share_att_key", false) ? self : self + "pos_";
  Builder builder = builders.of(layer);
  builder.kernels = float_kernels(at::kFloat);
  const std::shared_ptr<Linear> as_keys =
      builder.with_biases(!first).linear({own + (first ? "proj" : "key_proj")}, width, width);
  const std::shared_ptr<Linear> as_queries =
      builder.linear({own + (first ? "q_proj" : "query_proj")}, width, width);
  return [=](Tensor& queries, const Tensor& keys, const Batch&) {
    const Tensor rows = norm(
        at::embedding(table, to_tensor(table_rows(keys.size(2), span, buckets, farthest), keys.device())));
    const Tensor scores = by_distance(queries, (*as_keys)(rows, Activation::none)) +
                          by_distance(keys, (*as_queries)(rows, Activation::none).flip(0)).transpose(2, 3);
    queries = queries / std::sqrt(3);  // The score has three terms.
    return scores / std::sqrt(3 * keys.size(3));
  };
}

// The first version keeps each head's queries, keys and values together, and its biases apart.
void add_first_projection(Block& block, const Architecture& architecture, const Builder& builder,
                          const std::string& self) {
  block.projection =
      builder.with_biases(false).linear({self + "in_proj"}, architecture.width, 3 * architecture.width);
  block.rearrange = [heads = architecture.heads,
                     query_bias = builder.tensor(self + "q_bias", {architecture.width}),
                     value_bias = builder.tensor(self + "v_bias", {architecture.width})](
                        const Tensor& projected, const Batch&) {
    return projected.view({projected.size(0), heads, 3, -1}).transpose(1, 2).flatten(1) +
           at::cat({query_bias, query_bias.new_zeros(query_bias.sizes()), value_bias});
  };
}

}  // namespace

Parts deberta(const Architecture& architecture, const Builders& builders) {
  architecture.require("conv_kernel_size", "0");
  architecture.require("talking_head", "false");
  const std::string terms = architecture.text(
      "pos_att_type", architecture.text("pos_att_type/0") + "|" + architecture.text("pos_att_type/1"));
  if (!architecture.flag("relative_attention", false) || (terms != "c2p|p2c" && terms != "p2c|c2p"))
    throw Error("the architecture " + architecture.family +
                " is supported with relative attention by c2p and p2c only");
  Stack stack{bert_embeddings(architecture, builders.lower, "deberta", architecture.width,
                              architecture.flag("position_biased_input", true),
                              architecture.size("type_vocab_size", 0))};
  LayerNames names{{"attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"}};
  if (architecture.family == "deberta") names.projection.clear();
  for (int64_t i = 0; i < architecture.layers; ++i) {
    const std::string layer = c10::str("deberta.encoder.layer.", i, ".");
    Block block = bert_layer(architecture, builders.of(i), layer, names);
    if (!block.projection)
      add_first_projection(block, architecture, builders.of(i), layer + "attention.self.");
    block.pair_scores = disentangled(architecture, builders, i, layer + "attention.self.");
    stack.layers.emplace_back(block);
  }
  return {stack,
          {"pooler.dense", "classifier", parse_activation(architecture.text("pooler_hidden_act", "gelu"))}};
}

}  // namespace detect::nn
