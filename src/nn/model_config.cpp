#include "nn/model_config.hpp"

#include <format>

#include "detect/base/options.hpp"

namespace detect::nn {
namespace {

Activation parse_activation(const std::string& name) {
  if (name == "gelu") return Activation::gelu;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh") return Activation::gelu_tanh;
  throw Error(std::format("the activation {} is not supported", name));
}

void require_default(const Json& config, const std::string& key, const Json& value) {
  if (config.value(key, value) != value)
    throw Error(std::format("{} {} is not supported", key, config[key].dump()));
}

Architecture parse_encoder(const Json& config) {
  const std::string type = config.at("model_type");
  if (type != "bert" && type != "roberta" && type != "xlm-roberta") {
    throw Error(std::format(
        "the architecture {} is not supported as an encoder (bert, roberta and xlm-roberta are)", type));
  }
  require_default(config, "position_embedding_type", "absolute");
  return {.family = type == "bert" ? "bert" : "roberta",
          .vocabulary = config.at("vocab_size"),
          .width = config.at("hidden_size"),
          .layers = config.at("num_hidden_layers"),
          .heads = config.at("num_attention_heads"),
          .inner_width = config.at("intermediate_size"),
          .positions = config.at("max_position_embeddings"),
          .first_position = type == "bert" ? 0 : config.value("pad_token_id", 1) + 1,
          .token_types = config.value("type_vocab_size", 2),
          .labels = config.contains("id2label") ? std::ssize(config["id2label"]) : 2,
          .epsilon = config.value("layer_norm_eps", 1e-12),
          .activation = parse_activation(config.value("hidden_act", "gelu"))};
}

Architecture parse_decoder(const Json& config) {
  const std::string type = config.at("model_type");
  if (type != "gpt2")
    throw Error(std::format("the architecture {} is not supported as a language model (gpt2 is)", type));
  require_default(config, "scale_attn_weights", true);
  require_default(config, "scale_attn_by_inverse_layer_idx", false);
  require_default(config, "tie_word_embeddings", true);
  const int64_t width = config.at("n_embd");
  const Json inner_width = config.value("n_inner", Json());
  return {.family = type,
          .vocabulary = config.at("vocab_size"),
          .width = width,
          .layers = config.at("n_layer"),
          .heads = config.at("n_head"),
          .inner_width = inner_width.is_null() ? 4 * width : inner_width.get<int64_t>(),
          .positions = config.at("n_positions"),
          .epsilon = config.value("layer_norm_epsilon", 1e-5),
          .activation = parse_activation(config.value("activation_function", "gelu_new"))};
}

Architecture read_config(const fs::path& folder, Architecture (*parse)(const Json&)) {
  const Json config = read_json(folder / "config.json");
  try {
    Architecture architecture = parse(config);
    if (architecture.layers < 1 || architecture.heads < 1 || architecture.width % architecture.heads != 0 ||
        architecture.max_tokens() < 8) {
      throw Error("its sizes do not fit together");
    }
    return architecture;
  } catch (const std::exception& error) {
    throw Error(std::format("cannot use {}: {}", (folder / "config.json").string(), error.what()));
  }
}

}  // namespace

Architecture read_encoder_config(const fs::path& folder) { return read_config(folder, parse_encoder); }
Architecture read_decoder_config(const fs::path& folder) { return read_config(folder, parse_decoder); }

void write_classifier_config(const fs::path& base, const fs::path& folder, int64_t labels) {
  Json config = read_json(base / "config.json");
  for (const char* stale : {"_name_or_path", "architectures", "label2id"}) config.erase(stale);
  config["id2label"] = labels == 1 ? Json{{"0", "machine"}} : Json{{"0", "human"}, {"1", "machine"}};
  write_json(folder / "config.json", config);
}

}  // namespace detect::nn
