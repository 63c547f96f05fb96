#include "nn/core/families/family.hpp"

#include <cmath>

#include "detect/base/error.hpp"

namespace detect::nn {

Tensor Stack::operator()(const Batch& batch, const Pass& pass) const {
  Tensor rows = drop_out(embed(batch), pass.dropout);
  for (size_t i = 0; i < layers.size(); ++i) {
    rows =
        layers[i](rows, batch, pass.first_only && i + 1 == layers.size() ? Attention::first_token : attention,
                  pass.dropout);
    if (pass.observe) pass.observe(i + 1, rows);
  }
  return final_norm(rows);
}

const std::vector<Family>& families() {
  static const std::vector<Family> all{{"bart", bart},
                                       {"bert", bert},
                                       {"deberta", deberta},
                                       {"deberta-v2", deberta},
                                       {"distilbert", distilbert},
                                       {"electra", bert},
                                       {"gpt2", gpt2, true},
                                       {"llama", llama, true},
                                       {"mobilebert", mobilebert},
                                       {"modernbert", modernbert},
                                       {"qwen2", llama, true},
                                       {"roberta", bert},
                                       {"xlm-roberta", bert},
                                       {"xlnet", xlnet}};
  return all;
}

const Family& find_family(const std::string& name, bool causal) {
  std::string known;
  for (const Family& family : families()) {
    if (causal && !family.causal) continue;
    if (family.name == name) return family;
    known += (known.empty() ? "" : ", ") + family.name;
  }
  throw Error(c10::str("the architecture ", name, " is not supported as a ",
                       causal ? "language model" : "classifier", "; these are: ", known));
}

Block bert_layer(const Architecture& architecture, const Builder& builder, const std::string& layer,
                 const LayerNames& names) {
  const int64_t width = architecture.width;
  std::vector<std::string> projection = names.projection;
  for (std::string& name : projection) name.insert(0, layer);
  return {.kernels = builder.kernels,
          .heads = architecture.heads,
          .activation = architecture.activation,
          .projection = projection.empty() ? nullptr : builder.linear(projection, width, width),
          .attention_output = builder.linear({layer + names.attention_output}, width, width),
          .attention_norm = builder.norm(layer + names.attention_norm, architecture),
          .expansion = builder.linear({layer + names.expansion}, width, architecture.inner_width),
          .contraction = builder.linear({layer + names.contraction}, architecture.inner_width, width),
          .feed_forward_norm = builder.norm(layer + names.feed_forward_norm, architecture)};
}

std::function<Tensor(const Batch&)> bert_embeddings(const Architecture& architecture, const Builder& builder,
                                                    const std::string& prefix, int64_t width,
                                                    bool has_positions, int64_t token_types) {
  const auto table = [&](const std::string& name, int64_t rows) {
    return rows > 0 ? builder.tensor(prefix + ".embeddings." + name + "_embeddings.weight", {rows, width})
                    : Tensor();
  };
  return [words = table("word", architecture.vocabulary), types = table("token_type", token_types),
          positions = table("position", has_positions ? architecture.positions : 0),
          first = architecture.first_position(),
          norm = builder.norm(prefix + ".embeddings.LayerNorm", architecture, width)](const Batch& batch) {
    Tensor rows = at::embedding(words, batch.ids);
    if (types.defined()) rows = rows + types[0];
    return norm(positions.defined() ? rows + at::embedding(positions, batch.positions + first) : rows);
  };
}

std::vector<float> rotary_frequencies(int64_t head_width, double base) {
  std::vector<float> frequencies(head_width / 2);
  for (size_t i = 0; i < frequencies.size(); ++i) frequencies[i] = std::pow(base, -2.0 * i / head_width);
  return frequencies;
}

}  // namespace detect::nn
