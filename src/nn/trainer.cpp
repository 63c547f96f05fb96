#include "detect/base/error.hpp"
#include "detect/base/hash.hpp"
#include "nn/cpu/tuned_kernels.hpp"
#include "nn/encoder.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"

namespace detect::nn {
namespace {

class EncoderTrainer final : public Encoder<Trainer> {
 public:
  EncoderTrainer(Batcher batcher, ClassifierNetwork network, const Sequence& warm_up, fs::path base,
                 Parameters parameters, const TrainerOptions& options)
      : Encoder(std::move(batcher), std::move(network), warm_up),
        base_(std::move(base)),
        options_(options),
        parameters_(std::move(parameters)),
        optimizer_(parameters_, options.weight_decay) {}

  double step(uint64_t number, std::span<const Sequence> batch, const std::vector<float>& machine,
              double learning_rate) override {
    const auto [first, end] = options_.team.share_of(batch.size());
    float loss = 0;
    for (bool done = false; !done;) {
      seed_device(batcher.device, hash64(std::to_string(number), options_.seed + first));
      optimizer_.forget_gradients();
      loss = 0;
      try {
        for (size_t next = first; next < end; next += most_sequences_)
          loss += add_gradients(batch, machine, next, std::min(end - next, most_sequences_));
        done = true;
      } catch (const c10::OutOfMemoryError&) {
        if (std::min(most_sequences_, end - first) == 1) throw;
        most_sequences_ = std::min(most_sequences_, end - first) / 2;
      }
    }
    if (options_.team.size() > 1) sum_over_team(loss);
    optimizer_.step(learning_rate);
    return loss;
  }

  void save_checkpoint(const fs::path& file, const std::string& note) const override {
    store::TensorWriter writer;
    add_weights(writer, optimizer_.state(), false);
    writer.set_metadata("note", note);
    writer.write(file);
  }

  void load_checkpoint(const fs::path& file) override {
    const at::NoGradGuard no_gradients;
    const Weights saved(file);
    for (const auto& [name, tensor] : optimizer_.state()) tensor.copy_(saved(name, tensor.sizes()));
  }

  void save(const fs::path& folder, bool quantized) const override {
    write_classifier_config(base_, folder, batcher.architecture);
    store::TensorWriter writer;
    add_weights(writer, parameters_, quantized);
    writer.write(folder / "model.safetensors");
  }

 private:
  // Of `count` sequences from `first`, whose loss counts by their share of the labels.
  double add_gradients(std::span<const Sequence> batch, const std::vector<float>& machine, size_t first,
                       size_t count) {
    int64_t before = 0;
    for (const Sequence& sequence : batch.first(first)) before += labels_tokens() ? sequence.size() : 1;
    const Tensor logits = network.logits(batcher.batch(batch.subspan(first, count)), options_.dropout);
    const Tensor loss =
        training_loss(logits, to_tensor(machine, batcher.device).narrow(0, before, logits.size(0)),
                      options_.ranking_weight) *
        (1.0 * logits.size(0) / machine.size());
    loss.backward();
    return loss.item<double>();
  }

  void sum_over_team(float& loss) const {
    const at::NoGradGuard no_gradients;
    const std::vector<Tensor> gradients = optimizer_.gradients();
    std::vector<Tensor> parts{at::empty({1}, batcher.device).fill_(loss)};
    for (const Tensor& gradient : gradients) parts.push_back(gradient.flatten());
    const Tensor all = at::cat(parts).cpu();
    options_.team.sum({all.data_ptr<float>(), static_cast<size_t>(all.numel())});
    loss = all[0].item<float>();
    int64_t first = 1;
    for (const Tensor& gradient : gradients) {
      gradient.copy_(all.narrow(0, first, gradient.numel()).view(gradient.sizes()));
      first += gradient.numel();
    }
  }

  size_t most_sequences_ = INT32_MAX;  // At once. It is halved when a GPU runs out of memory.
  fs::path base_;
  TrainerOptions options_;
  Parameters parameters_;
  Optimizer optimizer_;
};

}  // namespace

std::unique_ptr<Trainer> load_trainer(const fs::path& folder, const Runtime& runtime, const Sequence& warm_up,
                                      const TrainerOptions& options) {
  Architecture architecture = read_encoder_config(folder);
  const bool same_head =
      architecture.per_token == options.per_token && architecture.linear_head == options.linear_head;
  architecture.labels = options.labels;
  architecture.per_token = options.per_token;
  architecture.linear_head = options.linear_head;
  if (const int64_t layers = architecture.layers + architecture.size("decoder_layers", 0);
      options.frozen_layers > layers)
    throw UsageError(c10::str("\"options.frozen_layers\" must be at most ", layers, " for this base model"));
  const Weights weights(folder);
  seed_device(at::kCPU, options.seed);

  Parameters parameters;
  Builder frozen = make_builder(runtime, weights);
  frozen.parameters = &parameters;
  Builder trained = frozen;
  trained.trainable = true;
  if (runtime.precision == "int8") trained.kernels = tuned_training_kernels();
  Builder head = trained;
  head.source = [&](const std::string& name, at::IntArrayRef shape) {
    return same_head && weights.contains(name, shape) ? weights(name, shape) : fresh_weights(name, shape);
  };
  ClassifierNetwork network(
      architecture, {trained, options.frozen_layers > 0 ? frozen : trained, options.frozen_layers}, head);
  Batcher batcher(architecture, runtime);
  batcher.few_shapes |= runtime.precision == "int8";  // The trained layers may run in bf16.
  batcher.side_by_side = false;
  return std::make_unique<EncoderTrainer>(std::move(batcher), std::move(network), warm_up, folder,
                                          std::move(parameters), options);
}

}  // namespace detect::nn
