// gpu_check compare: whole batches on the GPU (or lacking one, on the CPU) against single sequences on the
// CPU. gpu_check time JOB PRECISION SEQUENCES LENGTH: prints tokens a second at the size of RoBERTa-base or
// GPT-2.
#include <ATen/Context.h>

#include <chrono>
#include <iostream>

#include "detect/base/random.hpp"
#include "nn/core/network.hpp"
#include "nn/core/optimizer.hpp"
#include "nn/core/t5.hpp"

namespace detect::nn {
namespace {

at::Device best_device() { return at::detail::getCUDAHooks().deviceCount() > 0 ? at::kCUDA : at::kCPU; }

// Random weights, the same on every device.
Builder random_builder(const Architecture& architecture, at::Device device, at::ScalarType type) {
  at::Generator generator = at::globalContext().defaultGenerator(at::kCPU);
  generator.set_current_seed(1);
  const auto source = [width = architecture.width](const std::string& name, at::IntArrayRef shape) {
    return fresh_weights(name, shape) + at::empty(shape).normal_(0, 0.5 / std::sqrt(width));
  };
  return {source, float_kernels(type), device};
}

// A causal family is a language model, unless it is trained.
struct Network {
  Network(const Architecture& architecture, at::Device device, at::ScalarType type, bool trainable)
      : device(device) {
    Builder builder = random_builder(architecture, device, type);
    builder.parameters = &parameters;
    builder.trainable = trainable;
    if (find_family(architecture.family, false).causal && !trainable) {
      decoder.emplace(architecture, builder);
    } else {
      encoder.emplace(architecture, Builders{builder, builder}, builder);
    }
    if (trainable) optimizer.emplace(parameters, 0.01);
  }

  // A language model's ranks are left out: the least rounding moves them by whole steps.
  Tensor forward(std::span<const Sequence> sequences) const {
    const Batch batch(sequences, device, sequences.size() > 1);
    if (encoder) return encoder->logits(batch);
    const Tensor rows = decoder->next_token_statistics(batch);
    std::vector<Tensor> parts;
    parts.reserve(sequences.size());
    for (size_t i = 0; i < sequences.size(); ++i)
      parts.push_back(rows.slice(0, batch.offsets[i], batch.offsets[i + 1] - 1));
    return at::cat(parts).index_select(1, to_tensor<int64_t>({0, 2, 3}, device));
  }

  Tensor forward_singly(std::span<const Sequence> sequences) const {
    std::vector<Tensor> parts;
    for (const Sequence& sequence : sequences) parts.push_back(forward({&sequence, 1}));
    return at::cat(parts);
  }

  void step(const Tensor& logits) {
    std::vector<float> machine(logits.size(0));
    machine[0] = 1;
    optimizer->forget_gradients();
    training_loss(logits, to_tensor(machine, device)).backward();
    optimizer->step(1e-4);
  }

  Tensor gradients() const {
    std::vector<Tensor> all;
    for (const auto& [name, parameter] : parameters) all.push_back(parameter.grad().flatten());
    return at::cat(all);
  }

  at::Device device;
  Parameters parameters;
  std::optional<ClassifierNetwork> encoder;
  std::optional<CausalNetwork> decoder;
  std::optional<Optimizer> optimizer;
};

std::vector<Sequence> random_sequences(const std::vector<size_t>& lengths, size_t vocabulary) {
  Random random(1);
  std::vector<Sequence> sequences;
  for (const size_t length : lengths) {
    for (int32_t& id : sequences.emplace_back(length)) id = random.below(vocabulary);
  }
  return sequences;
}

struct Comparison {
  at::ScalarType type;
  bool agrees = true;

  void report(const std::string& what, const Tensor& found, const Tensor& expected) {
    const double gap = (found.cpu() - expected).abs().max().item<double>();
    const bool close = gap <= (type == at::kFloat ? 1e-3 : 0.1) * expected.abs().max().item<double>();
    std::cout << (close ? "ok     " : "FAILED ") << type << " on " << best_device() << ", " << what << ": "
              << gap << '\n';
    agrees = agrees && close;
  }

  void compare(const std::string& name, bool trains) {
    Architecture architecture{name == "twhin-bert" ? "bert" : name, 1000, 128, 3, 2, 256, 130};
    architecture.settings = {{"relative_attention", "true"},
                             {"pos_att_type", "p2c|c2p"},
                             {"num_key_value_heads", "1"},
                             {"local_attention", "32"},
                             {"position_embedding_type", name == "twhin-bert" ? "relative_key" : "absolute"}};
    const auto sequences = random_sequences({5, 128, 37, 64}, architecture.vocabulary);
    const auto unpadded = random_sequences({64, 64}, architecture.vocabulary);  // These get another kernel.
    Network reference(architecture, at::kCPU, at::kFloat, trains);
    Network checked(architecture, best_device(), type, trains);
    report(name + " without padding", checked.forward(unpadded), reference.forward_singly(unpadded));
    const Tensor expected = reference.forward_singly(sequences);
    const Tensor found = checked.forward(sequences);
    report(name + (trains ? " outputs" : " token statistics"), found, expected);
    if (!trains) return;
    reference.step(expected);
    checked.step(found);
    report(name + " gradients", checked.gradients(), reference.gradients());
    report(name + " after a step", checked.forward(sequences), reference.forward_singly(sequences));
  }

  void compare_t5(bool gated) {
    const T5Architecture architecture{{"t5", 1000, 128, 2, 2, 256, 130}, 2, 16, 32, 128, gated};
    const auto sequences = random_sequences({5, 90, 37}, architecture.vocabulary);
    const auto decode = [&](at::Device device, at::ScalarType precision) {
      const T5 network(architecture, random_builder(architecture, device, precision));
      T5::Cache cache(sequences, 3);
      network.encode(Batch(sequences, device), std::vector<size_t>{0, 1, 2}, cache);
      std::vector<Tensor> logits(3);
      for (int64_t i = 0; i < 3; ++i)
        logits[i] = network.next_logits(std::vector<T5::Step>{{0, i, 7}, {2, i, 9 + i}}, cache);
      return at::cat(logits).log_softmax(1);
    };
    report(gated ? "flan-t5 steps" : "t5 steps", decode(best_device(), type), decode(at::kCPU, at::kFloat));
  }
};

bool compare_all(at::ScalarType type) {
  Comparison comparison{type};
  for (const Family& family : families()) {
    comparison.compare(family.name, true);
    if (family.causal) comparison.compare(family.name, false);
  }
  comparison.compare("twhin-bert", true);
  for (const bool gated : {false, true}) comparison.compare_t5(gated);
  return comparison.agrees;
}

double tokens_a_second(const std::string& job, at::ScalarType type, size_t count, size_t length) {
  using Clock = std::chrono::steady_clock;
  const Architecture architecture{job == "gpt2" ? "gpt2" : "roberta", 50257, 768, 12, 12, 3072, 514};
  Network network(architecture, best_device(), type, job == "training");
  const auto sequences = random_sequences(std::vector(count, length), architecture.vocabulary);
  const auto run = [&] {
    const Tensor outputs = network.forward(sequences);
    if (network.optimizer) network.step(outputs);
    outputs.cpu();  // Waits for the device.
  };
  run();
  const int rounds = network.device.is_cuda() ? 20 : 1;
  const auto start = Clock::now();
  for (int round = 0; round < rounds; ++round) run();
  return rounds * count * length / std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace
}  // namespace detect::nn

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 5 && words[0] == "time") {
    std::cout << detect::nn::tokens_a_second(words[1], words[2] == "bf16" ? at::kBFloat16 : at::kFloat,
                                             std::stoul(words[3]), std::stoul(words[4]))
              << '\n';
    return 0;
  }
  if (words != std::vector<std::string>{"compare"}) return 2;
  const bool in_fp32 = detect::nn::compare_all(at::kFloat);
  return detect::nn::compare_all(at::kBFloat16) && in_fp32 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
