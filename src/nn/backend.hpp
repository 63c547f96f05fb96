#pragma once

#include <algorithm>
#include <numeric>

#include "detect/base/error.hpp"
#include "nn/core/builder.hpp"

// What the torch-free faces share.
namespace detect::nn {

Builder make_builder(const Runtime& runtime, WeightSource source);
void seed_device(at::Device device, uint64_t seed);

inline Batch checked_batch(std::span<const Sequence> sequences, const Architecture& architecture, at::Device device) {
  for (const Sequence& sequence : sequences) {
    if (sequence.empty() || std::ssize(sequence) > architecture.max_tokens() || std::ranges::max(sequence) >= architecture.vocabulary) {
      throw Error("the tokenizer does not fit the model: check that their files belong together");
    }
  }
  return {sequences, device};
}

inline Batch warm_up_batch(Sequence tokens, const Architecture& architecture, at::Device device) {
  tokens.resize(std::min<size_t>(tokens.size(), architecture.max_tokens()));
  return checked_batch({&tokens, 1}, architecture, device);
}

// Calls run(batch, indices) on batches of sequences of like length, without gradients.
template <class Run>
void for_each_batch(std::span<const Sequence> sequences, const Architecture& architecture, at::Device device, const Run& run) {
  const size_t budget = device.is_cpu() ? 1536 : 16384;  // On a CPU, the activations should stay in cache.
  const at::NoGradGuard no_gradients;
  std::vector<size_t> order(sequences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return sequences[i].size(); });
  for (size_t first = 0; first < order.size();) {
    const size_t fitting = std::max<size_t>(1, budget / std::max<size_t>(1, sequences[order[first]].size()));
    const std::span indices(&order[first], std::min(fitting, order.size() - first));
    std::vector<Sequence> chosen;
    for (const size_t i : indices) chosen.push_back(sequences[i]);
    run(checked_batch(chosen, architecture, device), indices);
    first += indices.size();
  }
}

}  // namespace detect::nn
