#pragma once

#include "detect/corpus/dataset.hpp"

namespace detect::corpus {

struct Sample {
  text::Passage passage;
  const Example* example;
};

// Draws what a model is trained and validated on.
class Sampler {
 public:
  Sampler(DataOptions options, Preprocessing preprocessing, uint64_t seed)
      : options_(std::move(options)), preprocessing_(std::move(preprocessing)), seed_(seed) {}

  // One epoch, shuffled. Crops come in pairs, a human and a machine one of one length, so that length
  // cannot tell the label.
  std::vector<Sample> epoch(const std::vector<Example>& examples, uint64_t number) const;

  // Draws as many of each class as the options allow, in random order, and crops them if training does.
  std::vector<Example> for_validation(std::vector<Example> examples) const;

 private:
  std::vector<double> chances(const std::vector<Example>& examples) const;
  size_t crop_length(size_t longest, Random& random) const;

  DataOptions options_;
  Preprocessing preprocessing_;
  uint64_t seed_;
};

}  // namespace detect::corpus
