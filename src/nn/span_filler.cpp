#include "detect/nn/span_filler.hpp"

#include <numeric>
#include <utility>

#include "detect/base/error.hpp"
#include "detect/base/random.hpp"
#include "nn/backend.hpp"
#include "nn/core/t5.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {
namespace {

// Where a row's running sum passes its draw. Summing by blocks first spares a serial pass over the
// vocabulary.
int32_t pick(std::span<const float> chances, std::span<const float> block_sums, size_t block_size,
             double draw) {
  const auto passing = [&](std::span<const float> parts) {
    size_t last = 0;  // Rounding may leave the whole sum just short of the draw.
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i] > draw) return i;
      draw -= parts[i];
      if (parts[i] > 0) last = i;
    }
    draw = 1;
    return last;
  };
  const size_t first = passing(block_sums) * block_size;
  return first + passing(chances.subspan(first, block_size));
}

std::vector<int32_t> sample(Tensor logits, size_t top_k, std::span<const double> draws) {
  const int64_t vocabulary = logits.size(1);
  if (top_k > 0 && std::cmp_less(top_k, vocabulary))
    logits = logits.where(logits >= std::get<0>(logits.topk(top_k)).slice(1, -1), -INFINITY);
  const int64_t block_size = std::gcd(vocabulary, 128);
  const Tensor chances = logits.softmax(1).cpu();
  const Tensor sums = chances.view({logits.size(0), -1, block_size}).sum(2);
  const auto row = [](const Tensor& matrix, size_t i) {
    return std::span(matrix.const_data_ptr<float>() + i * matrix.size(1), matrix.size(1));
  };
  std::vector<int32_t> ids(draws.size());
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = pick(row(chances, i), row(sums, i), block_size, draws[i]);
  return ids;
}

class Writer final : public SpanFiller {
 public:
  Writer(const T5Architecture& architecture, const Runtime& runtime, const Weights& weights)
      : architecture_(architecture),
        batcher_(static_cast<const Architecture&>(architecture), runtime),
        network_(architecture, make_builder(runtime, weights)) {
    batcher_.side_by_side = false;  // The first batch makes the cache.
  }

  size_t max_tokens() const override { return architecture_.max_tokens(); }

  std::vector<Sequence> write(std::span<const Prompt> prompts, size_t top_k) const override {
    const size_t cache_bytes = size_t{batcher_.device.is_cpu() ? 640U : 4096U} << 20;
    const size_t token_bytes =
        architecture_.decoder_layers * 2 * architecture_.heads * architecture_.head_width * sizeof(float);
    std::vector<Sequence> outputs;
    for (size_t first = 0, end = 0; first < prompts.size(); first = end) {
      for (size_t bytes = 0; end < std::min(prompts.size(), first + most_prompts_) && bytes < cache_bytes;
           ++end)
        bytes += token_bytes * (prompts[end].input.size() + prompts[end].most_tokens);
      try {
        std::ranges::move(write_together(prompts.subspan(first, end - first), top_k),
                          std::back_inserter(outputs));
      } catch (const c10::OutOfMemoryError&) {
        if (end - first == 1) throw;
        most_prompts_ = (std::exchange(end, first) - first) / 2;
      }
    }
    return outputs;
  }

  std::vector<float> log_probabilities(const Sequence& input, const Sequence& output) const override {
    T5::Cache cache = read({&input, 1}, output.size());
    std::vector<T5::Step> steps(output.size());
    for (int64_t i = 0; i < std::ssize(output); ++i)
      steps[i] = {0, i, i == 0 ? architecture_.start_id : output[i - 1]};
    const Tensor targets = to_tensor(output, batcher_.device).to(at::kLong).unsqueeze(1);
    return to_vector(network_.next_logits(steps, cache).log_softmax(1).gather(1, targets));
  }

 private:
  T5::Cache read(std::span<const Sequence> inputs, size_t longest_output) const {
    if (longest_output > max_tokens()) throw Error("T5 was asked for more tokens than it can write");
    T5::Cache cache(inputs, longest_output);
    batcher_.for_each(inputs, [&](const Batch& batch, std::span<const size_t> indices) {
      network_.encode(batch, indices, cache);
    });
    return cache;
  }

  // A prompt that has finished leaves the batch.
  std::vector<Sequence> write_together(std::span<const Prompt> prompts, size_t top_k) const {
    std::vector<Sequence> inputs;
    std::vector<Random> randoms;
    std::vector<T5::Step> steps;
    for (const Prompt& prompt : prompts) {
      if (prompt.most_tokens > 0) steps.push_back({std::ssize(inputs), 0, architecture_.start_id});
      inputs.push_back(prompt.input);
      randoms.emplace_back(prompt.seed);
    }
    T5::Cache cache = read(inputs, std::ranges::max(prompts, {}, &Prompt::most_tokens).most_tokens);
    std::vector<Sequence> outputs(prompts.size());
    while (!steps.empty()) {
      std::vector<double> draws(steps.size());
      for (size_t i = 0; i < steps.size(); ++i) draws[i] = randoms[steps[i].sequence].uniform();
      const auto ids = sample(network_.next_logits(steps, cache), top_k, draws);
      for (size_t i = 0; i < steps.size(); ++i) {
        outputs[steps[i].sequence].push_back(ids[i]);
        steps[i] = {steps[i].sequence, steps[i].position + 1, ids[i]};
      }
      std::erase_if(steps, [&](const T5::Step& step) {
        const Prompt& prompt = prompts[step.sequence];
        return step.id == architecture_.end_id || step.id == prompt.stop_id ||
               std::cmp_equal(step.position, prompt.most_tokens);
      });
    }
    return outputs;
  }

  T5Architecture architecture_;
  Batcher batcher_;
  T5 network_;
  mutable size_t most_prompts_ =
      batcher_.device.is_cpu() ? 96 : 512;  // On a CPU, one block of the int8 products.
};

}  // namespace

std::unique_ptr<SpanFiller> load_span_filler(const fs::path& folder, const Runtime& runtime,
                                             const Sequence& warm_up_input, const Sequence& warm_up_output) {
  T5Architecture architecture = read_t5_config(folder);
  const Weights weights(folder);
  architecture.own_head = !architecture.scales_output ||
                          weights.contains("lm_head.weight", {architecture.vocabulary, architecture.width});
  auto filler = std::make_unique<Writer>(architecture, runtime, weights);
  if (runtime.precision == "int8") filler->log_probabilities(warm_up_input, warm_up_output);
  weights.release_pages();
  return filler;
}

}  // namespace detect::nn
