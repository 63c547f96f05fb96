#include "detect/corpus/sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace detect::corpus {
namespace {

// One class's examples, longest first, so that those long enough for a crop are a prefix.
class Urn {
 public:
  Urn(const std::vector<Example>& examples, const std::vector<double>& chances, bool machine) {
    for (const Example& example : examples) {
      if (example.machine == machine) examples_.push_back(&example);
    }
    std::ranges::stable_sort(examples_, std::greater{},
                             [](const Example* example) { return example->prose.words(); });
    double sum = 0;
    for (const Example* example : examples_) cumulative_.push_back(sum += chances[example - examples.data()]);
  }

  size_t longest() const { return examples_.front()->prose.words(); }

  const Example& draw(size_t least_words, Random& random) const {
    const auto long_enough = [&](const Example* example) { return example->prose.words() >= least_words; };
    const size_t count = std::ranges::partition_point(examples_, long_enough) - examples_.begin();
    return *examples_[std::ranges::lower_bound(cumulative_, random.uniform() * cumulative_[count - 1]) -
                      cumulative_.begin()];
  }

 private:
  std::vector<const Example*> examples_;
  std::vector<double> cumulative_;
};

}  // namespace

std::vector<double> Sampler::chances(const std::vector<Example>& examples) const {
  const auto stratum = [&](const Example& example) {
    return std::pair(example.machine, example.document.tag(options_.balance_by));
  };
  std::map<std::pair<bool, std::string>, double> sizes;
  for (const Example& example : examples) ++sizes[stratum(example)];
  std::vector<double> chances;
  chances.reserve(examples.size());
  for (const Example& example : examples)
    chances.push_back(example.weight / std::sqrt(sizes[stratum(example)]));
  return chances;
}

// Log-uniform: short crops are cheaper, and are where detectors fail.
size_t Sampler::crop_length(size_t longest, Random& random) const {
  const double most =
      preprocessing_.passage_words > 0 ? std::min(longest, preprocessing_.passage_words) : longest;
  const double least = std::min<double>(most, std::max<size_t>(preprocessing_.min_words, 1));
  return std::lround(least * std::pow(most / least, random.uniform()));
}

std::vector<Sample> Sampler::epoch(const std::vector<Example>& examples, uint64_t number) const {
  Random random(seed_, number + 1);
  std::vector<Sample> samples;
  if (options_.crops == 0) {
    for (const Example& example : examples) {
      for (const auto& passage : example.prose.passages(preprocessing_.passage_words))
        samples.push_back({passage, &example});
    }
  } else {
    const auto weights = chances(examples);
    const std::array urns{Urn(examples, weights, false), Urn(examples, weights, true)};
    while (samples.size() < options_.crops) {
      const size_t words = crop_length(std::min(urns[0].longest(), urns[1].longest()), random);
      for (const Urn& urn : urns) {
        const Example& example = urn.draw(words, random);
        samples.push_back({example.prose.crop(words, preprocessing_.min_words, random), &example});
      }
    }
  }
  random.shuffle(samples);
  return samples;
}

std::vector<Example> Sampler::for_validation(std::vector<Example> examples) const {
  Random random(seed_);
  // Taking the earliest of these exponential waits draws by chance, without replacement.
  std::vector<double> waits = chances(examples);
  for (double& wait : waits) wait = -std::log1p(-random.uniform()) / wait;
  std::vector<size_t> order(examples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return waits[i]; });

  std::vector<Example> kept;
  std::array<size_t, 2> counts{};
  for (const size_t i : order) {
    Example& example = examples[i];
    const size_t most = example.machine ? options_.validation_machines : options_.validation_humans;
    if (most > 0 && ++counts[example.machine ? 1 : 0] > most) continue;
    if (options_.crops > 0 && Random(seed_, example.fingerprint + 1).uniform() >= options_.uncropped_share) {
      const size_t longest = std::max(example.prose.words(), preprocessing_.passage_words);
      const auto crop = example.prose.crop(crop_length(longest, random), preprocessing_.min_words, random);
      example.prose = text::Prose(std::string(crop.text));
    }
    kept.push_back(std::move(example));
  }
  return kept;
}

}  // namespace detect::corpus
