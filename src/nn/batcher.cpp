#include <algorithm>
#include <numeric>

#include "detect/base/error.hpp"
#include "detect/base/parallel.hpp"
#include "nn/backend.hpp"

namespace detect::nn {
namespace {

// The first of `order`, which runs from long to short, that fit the budget when padded.
std::span<const size_t> take(std::span<const size_t> order, std::span<const Sequence> sequences,
                             size_t budget) {
  return order.first(
      std::clamp<size_t>(budget / std::max<size_t>(1, sequences[order[0]].size()), 1, order.size()));
}

}  // namespace

Batch Batcher::batch(std::span<const Sequence> sequences) const {
  for (const Sequence& sequence : sequences) {
    if (sequence.empty() || std::ssize(sequence) > architecture.max_tokens() ||
        std::ranges::max(sequence) >= architecture.vocabulary) {
      throw Error("the tokenizer does not fit the model: check that their files belong together");
    }
  }
  return {sequences, device, few_shapes};
}

Batch Batcher::warm_up(Sequence tokens) const {
  tokens.resize(std::min<size_t>(tokens.size(), architecture.max_tokens()));
  Batcher exact = *this;
  exact.few_shapes = false;
  return exact.batch({&tokens, 1});
}

void Batcher::for_each(std::span<const Sequence> sequences, const Run& run) const {
  constexpr size_t kTokensOfAThread = 768;
  std::vector<size_t> order(sequences.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return sequences[i].size(); });
  const auto run_on = [&](std::span<const size_t> indices) {
    const at::NoGradGuard no_gradients;
    std::vector<Sequence> chosen;
    for (const size_t i : indices) chosen.push_back(sequences[i]);
    run(batch(chosen), indices);
  };
  std::vector<std::span<const size_t>> batches;
  for (std::span<const size_t> left = order; side_by_side && !left.empty();)
    left = left.subspan(batches.emplace_back(take(left, sequences, kTokensOfAThread)).size());
  if (batches.size() >= 3 * thread_count())
    return parallel_for(batches.size(), [&](size_t i) { run_on(batches[i]); });
  for (std::span<const size_t> left = order; !left.empty();) {
    const auto indices = take(left, sequences, most_tokens);
    try {
      run_on(indices);
      left = left.subspan(indices.size());
    } catch (const c10::OutOfMemoryError&) {
      if (indices.size() == 1) throw;
      most_tokens = indices.size() / 2 * sequences[indices[0]].size();
    }
  }
}

}  // namespace detect::nn
