#include "nn/core/t5.hpp"

#include <cmath>

namespace detect::nn {
namespace {

constexpr Activation kPlain = Activation::none;

// Near distances have a bucket each; far ones share buckets that widen geometrically.
int64_t bucket_of(int64_t distance, int64_t buckets, int64_t farthest) {
  const int64_t exact = buckets / 2;
  if (distance < exact) return distance;
  // In single precision, as transformers has it: some distances lie right on a bucket's edge.
  const float share =
      std::log(static_cast<float>(distance) / exact) / static_cast<float>(std::log(1.0 * farthest / exact));
  return std::min(buckets - 1, exact + static_cast<int64_t>(share * (buckets - exact)));
}

}  // namespace

T5::T5(const T5Architecture& architecture, Builder builder) : architecture_(architecture) {
  builder.biased = false;
  builder.norm_type = LayerNorm::Type::root_mean_square;
  // T5 does not scale its attention scores, and the kernels do: the queries' weights make up for it.
  builder.source = [source = builder.source, &architecture](const std::string& name, at::IntArrayRef shape) {
    const Tensor weights = source(name, shape);
    return name.ends_with(".q.weight") ? weights * std::sqrt(architecture.head_width) : weights;
  };
  const int64_t width = architecture.width;
  words_ = builder.tensor("shared.weight", {architecture.vocabulary, width});
  const Tensor encoder_bias = distance_bias(builder, "encoder");
  for (int64_t i = 0; i < architecture.layers; ++i)
    encoder_.emplace_back(block(builder, "encoder", i)).distance_bias = encoder_bias;
  const Tensor decoder_bias = distance_bias(builder, "decoder");
  for (int64_t i = 0; i < architecture.decoder_layers; ++i) {
    const std::string layer = "decoder.block." + std::to_string(i) + ".layer.1.";
    const std::string cross = layer + "EncDecAttention.";
    decoder_.push_back({.own = block(builder, "decoder", i),
                        .cross_norm = builder.norm(layer + "layer_norm", architecture),
                        .cross_queries = builder.linear({cross + "q"}, width, attention_width()),
                        .cross_memory = builder.linear({cross + "k", cross + "v"}, width, attention_width()),
                        .cross_output = builder.linear({cross + "o"}, attention_width(), width)});
    decoder_.back().own.distance_bias = decoder_bias;
  }
  encoder_norm_ = builder.norm("encoder.final_layer_norm", architecture);
  decoder_norm_ = builder.norm("decoder.final_layer_norm", architecture);
  if (architecture.scales_output) decoder_norm_.weight = decoder_norm_.weight / std::sqrt(width);
  head_ = builder.kernels->vocabulary_head(
      architecture.own_head ? builder.tensor("lm_head.weight", words_.sizes()) : words_);
}

Block T5::block(const Builder& builder, const std::string& stack, int64_t layer) const {
  const std::string prefix = stack + ".block." + std::to_string(layer) + ".layer.";
  const std::string own = prefix + "0.SelfAttention.";
  const std::string last = prefix + (stack == "encoder" ? "1." : "2.");
  const std::string dense = last + "DenseReluDense.";
  const int64_t width = architecture_.width;
  const int64_t inner = architecture_.inner_width;
  return {.kernels = builder.kernels,
          .heads = architecture_.heads,
          .activation = architecture_.activation,
          .norms_first = true,
          .projection = builder.linear({own + "q", own + "k", own + "v"}, width, attention_width()),
          .attention_output = builder.linear({own + "o"}, attention_width(), width),
          .attention_norm = builder.norm(prefix + "0.layer_norm", architecture_),
          .expansion = builder.linear({dense + (architecture_.gated ? "wi_0" : "wi")}, width, inner),
          .contraction = builder.linear({dense + "wo"}, inner, width),
          .feed_forward_norm = builder.norm(last + "layer_norm", architecture_),
          .gate = architecture_.gated ? builder.linear({dense + "wi_1"}, width, inner) : nullptr};
}

// The encoder gives half its buckets to the keys ahead, which the decoder never sees.
Tensor T5::distance_bias(const Builder& builder, const std::string& stack) const {
  const bool looks_ahead = stack == "encoder";
  const int64_t buckets = architecture_.buckets / (looks_ahead ? 2 : 1);
  std::vector<int64_t> chosen;
  for (int64_t distance = -architecture_.positions; distance <= architecture_.positions; ++distance)
    chosen.push_back((looks_ahead && distance > 0 ? buckets : 0) +
                     bucket_of(std::abs(distance), buckets, architecture_.farthest_bucket));
  const Tensor table = builder.tensor(stack + ".block.0.layer.0.SelfAttention.relative_attention_bias.weight",
                                      {architecture_.buckets, architecture_.heads});
  return at::embedding(table, to_tensor(chosen, builder.device)).t().contiguous();
}

T5::Cache::Cache(std::span<const Sequence> sequences, int64_t longest_output)
    : longest_output(longest_output) {
  int64_t rows = 0;
  for (const Sequence& sequence : sequences) rows += inputs.emplace_back(rows, sequence.size()).size;
}

void T5::encode(const Batch& batch, std::span<const size_t> sequences, Cache& cache) const {
  Tensor rows = at::embedding(words_, batch.ids);
  for (const Block& layer : encoder_) rows = layer(rows, batch, Attention::full, 0);
  rows = encoder_norm_(rows);
  for (size_t layer = 0; layer < decoder_.size(); ++layer) {
    const Tensor memory = (*decoder_[layer].cross_memory)(rows, kPlain);
    // Only now is it known what type the kernels give.
    if (layer == cache.read.size())
      cache.read.push_back(
          memory.new_empty({cache.inputs.back().first + cache.inputs.back().size, memory.size(1)}));
    if (layer == cache.written.size())
      cache.written.push_back(
          memory.new_empty({std::ssize(cache.inputs) * cache.longest_output, memory.size(1)}));
    for (size_t i = 0; i < sequences.size(); ++i) {
      const Reach place = cache.inputs[sequences[i]];
      cache.read[layer]
          .narrow(0, place.first, place.size)
          .copy_(memory.narrow(0, batch.offsets[i], place.size));
    }
  }
}

Tensor T5::next_logits(std::span<const Step> steps, Cache& cache) const {
  std::vector<int64_t> ids;
  std::vector<int64_t> slots;
  std::vector<Reach> written;
  std::vector<Reach> read;
  for (const Step& step : steps) {
    ids.push_back(step.id);
    written.push_back({step.sequence * cache.longest_output, step.position + 1});
    slots.push_back(written.back().first + step.position);
    read.push_back(cache.inputs[step.sequence]);
  }
  const Tensor places = to_tensor(slots, words_.device());
  Tensor rows = at::embedding(words_, to_tensor(ids, words_.device()));
  for (size_t i = 0; i < decoder_.size(); ++i) {
    const auto& [own, cross_norm, cross_queries, cross_memory, cross_output] = decoder_[i];
    const Tensor projected = (*own.projection)(own.attention_norm(rows), kPlain);
    cache.written[i].index_copy_(0, places, projected.slice(1, attention_width()));
    const Tensor recalled = own.kernels->recall(projected.slice(1, 0, attention_width()), cache.written[i],
                                                written, architecture_.heads, own.distance_bias);
    rows += (*own.attention_output)(recalled, kPlain);
    const Tensor queries = (*cross_queries)(cross_norm(rows), kPlain);
    rows +=
        (*cross_output)(own.kernels->recall(queries, cache.read[i], read, architecture_.heads, {}), kPlain);
    rows += own.feed_forward(own.feed_forward_norm(rows));
  }
  return head_->logits(decoder_norm_(rows));
}

}  // namespace detect::nn
