#pragma once

#include <span>
#include <vector>

#include "detect/store/safetensors.hpp"

namespace detect::learn {

using WordIds = std::vector<uint32_t>;  // Hashes of words.

// A word bigram language model with absolute discounting, interpolated with add-one unigrams.
class BigramModel {
 public:
  // Words and pairs seen fewer than `min_count` times are not kept: such words count as one unknown word.
  BigramModel(std::span<const WordIds* const> texts, uint32_t min_count);
  explicit BigramModel(const store::TensorFile& file);
  void save(store::TensorWriter& writer) const;

  double probability(uint32_t previous, uint32_t word) const;
  double log_perplexity(const WordIds& words) const;

 private:
  size_t word_index(uint32_t word) const;  // The unknown word's comes last.

  std::vector<uint32_t> words_;  // Sorted.
  std::vector<float> word_chances_;
  std::vector<float> backoffs_;        // What each word's kept pairs leave to the unigrams.
  std::vector<uint32_t> pair_starts_;  // Where each word's followers start.
  std::vector<uint32_t> followers_;    // Word indices, sorted for each word.
  std::vector<float> pair_chances_;
};

}  // namespace detect::learn
