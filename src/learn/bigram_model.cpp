#include "detect/learn/bigram_model.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>

#include "detect/base/error.hpp"

namespace detect::learn {

BigramModel::BigramModel(std::span<const WordIds* const> texts, uint32_t min_count) {
  constexpr double kDiscount = 0.75;
  boost::unordered_flat_map<uint32_t, uint32_t> counts;
  for (const WordIds* text : texts) {
    for (const uint32_t word : *text) ++counts[word];
  }
  for (const auto& [word, count] : counts) {
    if (count >= min_count) words_.push_back(word);
  }
  std::ranges::sort(words_);

  const size_t size = words_.size() + 1;
  std::vector<double> seen(size, 1);
  boost::unordered_flat_map<uint32_t, uint32_t> indices;
  for (const auto& [word, count] : counts) seen[indices[word] = word_index(word)] += count;
  const double total = std::accumulate(seen.begin(), seen.end(), 0.0);
  for (const double count : seen) word_chances_.push_back(count / total);

  std::vector<double> followed(size);
  boost::unordered_flat_map<std::pair<uint32_t, uint32_t>, uint32_t> pair_counts;
  for (const WordIds* text : texts) {
    for (size_t i = 1; i < text->size(); ++i) {
      const uint32_t previous = indices[(*text)[i - 1]];
      ++followed[previous];
      ++pair_counts[{previous, indices[(*text)[i]]}];
    }
  }
  std::vector<std::pair<uint32_t, uint32_t>> kept;
  for (const auto& [pair, count] : pair_counts) {
    if (count >= min_count) kept.push_back(pair);
  }
  std::ranges::sort(kept);
  backoffs_.assign(size, 1);
  pair_starts_.assign(size + 1, 0);
  for (const auto& pair : kept) {
    ++pair_starts_[pair.first + 1];
    followers_.push_back(pair.second);
    backoffs_[pair.first] -=
        pair_chances_.emplace_back((pair_counts[pair] - kDiscount) / followed[pair.first]);
  }
  std::partial_sum(pair_starts_.begin(), pair_starts_.end(), pair_starts_.begin());
}

BigramModel::BigramModel(const store::TensorFile& file)
    : words_(file.values<uint32_t>("bigrams.words")),
      word_chances_(file.values<float>("bigrams.word_chances")),
      backoffs_(file.values<float>("bigrams.backoffs")),
      pair_starts_(file.values<uint32_t>("bigrams.pair_starts")),
      followers_(file.values<uint32_t>("bigrams.followers")),
      pair_chances_(file.values<float>("bigrams.pair_chances")) {
  const size_t size = words_.size() + 1;
  if (word_chances_.size() != size || backoffs_.size() != size || pair_starts_.size() != size + 1 ||
      !std::ranges::is_sorted(pair_starts_) || pair_starts_.back() != followers_.size() ||
      pair_chances_.size() != followers_.size()) {
    throw Error(file.path().string() + " holds a bigram model whose tables do not fit together");
  }
}

void BigramModel::save(store::TensorWriter& writer) const {
  writer.add("bigrams.words", words_);
  writer.add("bigrams.word_chances", word_chances_);
  writer.add("bigrams.backoffs", backoffs_);
  writer.add("bigrams.pair_starts", pair_starts_);
  writer.add("bigrams.followers", followers_);
  writer.add("bigrams.pair_chances", pair_chances_);
}

size_t BigramModel::word_index(uint32_t word) const {
  const auto found = std::ranges::lower_bound(words_, word);
  return found != words_.end() && *found == word ? found - words_.begin() : words_.size();
}

double BigramModel::probability(uint32_t previous, uint32_t word) const {
  const size_t first = word_index(previous);
  const size_t second = word_index(word);
  const auto end = followers_.begin() + pair_starts_[first + 1];
  const auto found = std::lower_bound(followers_.begin() + pair_starts_[first], end, second);
  const double paired = found != end && *found == second ? pair_chances_[found - followers_.begin()] : 0;
  return paired + backoffs_[first] * word_chances_[second];
}

double BigramModel::log_perplexity(const WordIds& words) const {
  if (words.empty()) return 0;
  double sum = std::log(word_chances_[word_index(words[0])]);
  for (size_t i = 1; i < words.size(); ++i) sum += std::log(probability(words[i - 1], words[i]));
  return -sum / words.size();
}

}  // namespace detect::learn
