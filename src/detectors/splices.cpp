#include "detectors/splices.hpp"

#include <array>

namespace detect::detectors {
namespace {

// From the closest to the widest.
std::array<std::string, 3> kin_of(const corpus::Example& example) {
  return {"group " + std::to_string(example.group), "domain " + example.document.tag("domain"), ""};
}

}  // namespace

Splicer::Splicer(std::span<const corpus::Example> examples) {
  for (const corpus::Example& example : examples) {
    for (const std::string& kin : kin_of(example)) by_kin_[{kin, example.machine}].push_back(&example);
  }
}

const corpus::Example* Splicer::partner(const corpus::Example* example, bool machine, Random& random) const {
  for (const std::string& kin : kin_of(*example)) {
    const auto found = by_kin_.find({kin, machine});
    if (found == by_kin_.end()) continue;
    if (const auto* other = found->second[random.below(found->second.size())]; other != example) return other;
  }
  return example;
}

std::vector<corpus::Sample> Splicer::splice(const corpus::Sample& sample, Random& random) const {
  constexpr size_t kLeastWords = 20;
  constexpr double kSameClass = 0.25;  // Or a change of subject would tell that the writer has changed.
  const size_t count = random.uniform() < 0.3 ? 3 : 2;
  if (sample.passage.words < (count + 1) * kLeastWords) return {sample};
  const corpus::Example& own = *sample.example;
  std::array writers{&own, partner(&own, own.machine == (random.uniform() < kSameClass), random)};
  random.shuffle(writers);
  std::vector<corpus::Sample> parts;
  for (size_t i = 0, spare = sample.passage.words - count * kLeastWords; i < count; ++i) {
    const size_t more = i + 1 == count ? spare : random.below(spare + 1);
    spare -= more;
    parts.push_back({writers[i % 2]->prose.crop(kLeastWords + more, 1, random), writers[i % 2]});
  }
  return parts;
}

}  // namespace detect::detectors
