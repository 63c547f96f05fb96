#include "detect/detectors/detector.hpp"

namespace detect::detectors {

std::vector<Score> PassageDetector::score(std::span<const Passages> documents) const {
  Passages all;
  for (const Passages& document : documents) all.insert(all.end(), document.begin(), document.end());
  const std::vector<double> values = score_passages(all);
  auto next = values.begin();
  std::vector<Score> scores;
  for (const Passages& document : documents) {
    Score& score = scores.emplace_back();
    double words = 0;
    for (const text::Passage& passage : document) words += passage.words;
    for (const text::Passage& passage : document)
      score.value += passage.words / words * score.passages.emplace_back(*next++);
  }
  return scores;
}

}  // namespace detect::detectors
