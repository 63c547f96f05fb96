#pragma once

#include "nn/core/builder.hpp"

// What the torch-free faces share.
namespace detect::nn {

Builder make_builder(const Runtime& runtime, WeightSource source);
void seed_device(at::Device device, uint64_t seed);

// Makes one network's batches.
struct Batcher {
  Batcher(Architecture architecture, const Runtime& runtime)
      : architecture(std::move(architecture)),
        device(runtime.device),
        few_shapes(runtime.precision == "bf16"),
        side_by_side(runtime.precision == "int8") {}

  Architecture architecture;
  at::Device device;
  bool few_shapes;
  bool side_by_side;  // Whether each thread may run batches of its own, where there are enough.

  Batch batch(std::span<const Sequence> sequences) const;  // Throws Error for ids that the network lacks.
  Batch warm_up(Sequence tokens) const;

  // Calls `run` on batches of sequences of like length, with their indices, without gradients.
  // A batch that a GPU has no memory for is tried again in halves.
  using Run = std::function<void(const Batch&, std::span<const size_t>)>;
  void for_each(std::span<const Sequence> sequences, const Run& run) const;

  mutable size_t most_tokens = device.is_cpu() ? 1536 : 32768;  // On a CPU, activations should stay in cache.
};

}  // namespace detect::nn
