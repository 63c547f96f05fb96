#pragma once

#include <memory>
#include <span>

#include "detect/base/files.hpp"
#include "detect/nn/types.hpp"

namespace detect::nn {

// A sequence's states in 8 bits, standardised, for every token but the first.
using States = std::string_view;

struct HeadTraining {
  size_t units = 0;
  size_t epochs = 0;
  size_t batch_size = 0;
  double learning_rate = 0;
  double weight_decay = 0;
  double hard_share =
      0;  // Of the human texts, the highest-scoring after an epoch are then drawn four times as often.
  uint64_t seed = 0;
  fs::path
      start;  // A head to go on from, which `load_head` has been given in place of measuring. May be empty.
};

// The first layers of a language model, unchanged, and a head with one hidden layer that judges each token's
// state.
class Probe {
 public:
  virtual ~Probe() = default;

  virtual size_t max_tokens() const = 0;
  virtual size_t width() const = 0;

  // To train one: measure some sequences, take the states of all, and fit on those.
  virtual void measure(std::span<const Sequence> sequences) = 0;
  virtual std::vector<std::string> states(std::span<const Sequence> sequences) const = 0;
  virtual void fit(std::span<const States> texts, const std::vector<float>& machine,
                   const HeadTraining& options, const fs::path& file) const = 0;

  // To use one.
  virtual void load_head(const fs::path& file, size_t units) = 0;
  virtual std::vector<double> logit_sums(std::span<const Sequence> sequences) const = 0;
};

// The first arguments are those of load_classifier.
std::unique_ptr<Probe> load_probe(const fs::path& folder, const Runtime& runtime, const Sequence& warm_up,
                                  size_t layers);

}  // namespace detect::nn
