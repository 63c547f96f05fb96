#include "detect/nn/probe.hpp"

#include <algorithm>
#include <numeric>

#include "detect/base/error.hpp"
#include "detect/base/progress.hpp"
#include "detect/base/random.hpp"
#include "nn/backend.hpp"
#include "nn/core/families/family.hpp"
#include "nn/core/optimizer.hpp"
#include "nn/cpu/tuned_kernels.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {
namespace {

constexpr double kLevelsPerDeviation = 20;
constexpr double kMostDeviations = INT8_MAX / kLevelsPerDeviation;

struct Head {
  Head(const Builder& builder, int64_t width, int64_t units)
      : hidden(builder.linear({"hidden"}, width, units)),
        output(builder.in_floats().linear({"output"}, units, 1)) {}

  Tensor operator()(const Tensor& rows) const {
    return (*output)((*hidden)(rows, Activation::relu), Activation::none);
  }

  std::unique_ptr<Linear> hidden;
  std::unique_ptr<Linear> output;
};

class StateProbe final : public Probe {
 public:
  StateProbe(const Architecture& architecture, const Runtime& runtime, const Builder& builder,
             const Sequence& warm_up)
      : runtime_(runtime),
        batcher_(architecture, runtime),
        body_(find_family(architecture.family, true).build(architecture, {builder, builder}).body),
        examples_(body_(batcher_.warm_up(warm_up), {})) {}

  size_t max_tokens() const override { return batcher_.architecture.max_tokens(); }
  size_t width() const override { return batcher_.architecture.width; }

  void measure(std::span<const Sequence> sequences) override {
    std::vector<Tensor> all(sequences.size());
    for_each(
        sequences, [](const Tensor& rows) { return rows; },
        [&](size_t i, const Tensor& rows) { all[i] = rows; });
    const Tensor rows = at::cat(all);
    center_ = rows.mean(0);
    factors_ = (rows - center_).square().mean(0).clamp_min(1e-12).rsqrt();
  }

  std::vector<std::string> states(std::span<const Sequence> sequences) const override {
    std::vector<std::string> all(sequences.size());
    for_each(
        sequences,
        [&](const Tensor& rows) {
          return standardized(rows).mul_(kLevelsPerDeviation).round_().to(at::kCPU, at::kChar);
        },
        [&](size_t i, const Tensor& levels) {
          all[i].assign(static_cast<const char*>(levels.const_data_ptr()), levels.numel());
        });
    return all;
  }

  void fit(std::span<const States> texts, const std::vector<float>& machine, const HeadTraining& options,
           const fs::path& file) const override {
    constexpr double kWarmUpShare = 0.05;
    seed_device(at::kCPU, options.seed);
    Parameters parameters;
    Builder builder =
        make_builder(runtime_, options.start.empty() ? WeightSource(fresh_weights) : Weights(options.start));
    if (runtime_.precision == "int8") builder.kernels = tuned_training_kernels();
    builder.parameters = &parameters;
    builder.trainable = true;
    const Head head(builder, width(), options.units);
    Optimizer optimizer(parameters, options.weight_decay);
    std::vector<size_t> order(texts.size());
    std::iota(order.begin(), order.end(), 0);
    const size_t per_epoch = (texts.size() + options.batch_size - 1) / options.batch_size;
    const double steps = per_epoch * options.epochs;
    Progress progress("training the head", "steps", steps);
    for (size_t step = 0; step < per_epoch * options.epochs; ++step, progress.advance()) {
      const size_t first = step % per_epoch * options.batch_size;
      if (step == per_epoch) {
        const std::vector<size_t> hard = hardest_humans(head, texts, machine, options.hard_share);
        for (int copy = 0; copy < 3; ++copy) order.insert(order.end(), hard.begin(), hard.end());
      }
      if (first == 0) Random(options.seed, step).shuffle(order);
      const auto chosen = std::span(order).subspan(first, std::min(options.batch_size, texts.size() - first));
      std::vector<float> labels;
      for (const size_t text : chosen) labels.push_back(machine[text]);
      optimizer.forget_gradients();
      training_loss(mean_logits(head, texts, chosen), to_tensor(labels, batcher_.device)).backward();
      optimizer.step(options.learning_rate * std::min((step + 1) / (kWarmUpShare * steps), 1 - step / steps));
    }
    parameters.insert({{"center", center_}, {"factors", factors_}});
    store::TensorWriter writer;
    add_weights(writer, parameters, false);
    writer.write(file);
  }

  void load_head(const fs::path& file, size_t units) override {
    const Builder builder = make_builder(runtime_, Weights(file));
    center_ = builder.tensor("center", {batcher_.architecture.width});
    factors_ = builder.tensor("factors", center_.sizes());
    head_.emplace(builder, width(), units)(standardized(examples_));
  }

  std::vector<double> logit_sums(std::span<const Sequence> sequences) const override {
    std::vector<double> sums(sequences.size());
    for_each(
        sequences, [&](const Tensor& rows) { return (*head_)(standardized(rows)).cpu(); },
        [&](size_t i, const Tensor& logits) { sums[i] = logits.sum(at::kDouble).item<double>(); });
    return sums;
  }

 private:
  // `use` gets each sequence's rows of what `map` makes of a batch's states. The first token's says nothing
  // of the text.
  void for_each(std::span<const Sequence> sequences, const std::function<Tensor(const Tensor&)>& map,
                const std::function<void(size_t, const Tensor&)>& use) const {
    batcher_.for_each(sequences, [&](const Batch& batch, std::span<const size_t> indices) {
      const Tensor rows = map(body_(batch, {}));
      for (size_t i = 0; i < indices.size(); ++i)
        use(indices[i], rows.slice(0, batch.offsets[i] + 1, batch.offsets[i + 1]));
    });
  }

  Tensor standardized(const Tensor& rows) const {
    return (rows - center_).mul_(factors_).clamp_(-kMostDeviations, kMostDeviations);
  }

  std::vector<size_t> hardest_humans(const Head& head, std::span<const States> texts,
                                     const std::vector<float>& machine, double share) const {
    constexpr size_t kTogether = 32;
    const at::NoGradGuard no_gradients;
    std::vector<size_t> humans;
    for (size_t text = 0; text < texts.size() && share > 0; ++text) {
      if (machine[text] < 0.5) humans.push_back(text);
    }
    std::vector<float> scores(texts.size());
    in_chunks(std::span<const size_t>(humans), kTogether, "mining", [&](std::span<const size_t> some) {
      const std::vector<float> found = to_vector(mean_logits(head, texts, some));
      for (size_t i = 0; i < some.size(); ++i) scores[some[i]] = found[i];
    });
    std::ranges::stable_sort(humans, std::greater{}, [&](size_t text) { return scores[text]; });
    humans.resize(share * humans.size());
    return humans;
  }

  Tensor mean_logits(const Head& head, std::span<const States> texts, std::span<const size_t> chosen) const {
    constexpr size_t kRowsInAShape = 512;  // oneDNN compiles bf16 kernels anew for each.
    std::vector<int8_t> levels;
    std::vector<int64_t> owners;
    std::vector<float> sizes;
    for (const size_t text : chosen) {
      levels.insert(levels.end(), texts[text].begin(), texts[text].end());
      owners.resize(levels.size() / width(), sizes.size());
      sizes.push_back(static_cast<float>(texts[text].size()) / width());
    }
    levels.resize((owners.size() / kRowsInAShape + 1) * kRowsInAShape * width());
    const at::Device device = batcher_.device;
    const Tensor rows = to_tensor(levels, device)
                            .view({-1, batcher_.architecture.width})
                            .to(at::kFloat)
                            .mul_(1 / kLevelsPerDeviation);
    const Tensor sums = at::zeros({std::ssize(chosen), 1}, device)
                            .index_add(0, to_tensor(owners, device), head(rows).slice(0, 0, owners.size()));
    return sums / to_tensor(sizes, device).unsqueeze(1);
  }

  Runtime runtime_;
  Batcher batcher_;
  Body body_;
  Tensor examples_;  // For the head's int8 product.
  Tensor center_;
  Tensor factors_;
  std::optional<Head> head_;
};

}  // namespace

std::unique_ptr<Probe> load_probe(const fs::path& folder, const Runtime& runtime, const Sequence& warm_up,
                                  size_t layers) {
  Architecture architecture = read_decoder_config(folder);
  if (std::cmp_greater(layers, architecture.layers))
    throw UsageError(
        c10::str("\"options.layers\" must be at most ", architecture.layers, " for this base model"));
  architecture.layers = layers;
  const Weights weights(folder);
  auto probe = std::make_unique<StateProbe>(architecture, runtime, make_builder(runtime, weights), warm_up);
  weights.release_pages();
  return probe;
}

}  // namespace detect::nn
