#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <functional>
#include "detect/text/prose.hpp"

namespace detect::detectors {

using Passages = std::vector<text::Passage>;  // One document. Never empty.

// The score of a text that a sampling detector gave up on. One that holds too little to judge gets NaN.
constexpr double kGaveUp = HUGE_VAL;

// Higher is more machine-like.
struct Score {
  double value = 0;
  std::vector<double> passages;
  std::vector<double> members;  // A fusion's members' own scores. NaN for one that it did not run.
  std::vector<double>
      sentences;  // The log-odds of each passage's `sentences_of`, if the detector gives them.
};

class Detector {
 public:
  virtual ~Detector() = default;
  virtual std::vector<Score> score(std::span<const Passages> documents) const = 0;
  virtual bool samples() const { return false; }  // If so, another precision draws other samples.
  virtual void run_all_members() {}               // Switches a cascade off.
};

Passages sentences_of(const text::Passage& passage);  // They point into it.

// Has each passage scored alone. A document gets its passages' mean, weighted by their words.
std::vector<Score> score_by_passage(
    std::span<const Passages> documents,
    const std::function<std::vector<Score>(std::span<const text::Passage>)>& score);

// One that gives a passage its score and no more.
class PassageDetector : public Detector {
 public:
  std::vector<Score> score(std::span<const Passages> documents) const final;

 private:
  virtual std::vector<double> score_passages(std::span<const text::Passage> passages) const = 0;
};

}  // namespace detect::detectors
