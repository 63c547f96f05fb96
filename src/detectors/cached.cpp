#include "detect/detectors/cached.hpp"

#include <algorithm>

#include "detect/base/hash.hpp"
#include "detect/base/parallel.hpp"
#include "detect/store/journal.hpp"

namespace detect::detectors {
namespace {

// The calibration, the thresholds and the fingerprints change no score, so they are left out.
fs::path journal_file(const fs::path& folder, const store::Bundle& bundle, const nn::Runtime& runtime) {
  Json parts{runtime.precision, runtime.device == "cpu"};
  for (const char* key : {"detect_version", "kind", "preprocessing", "options", "fitted"})
    parts.push_back(bundle.manifest().at(key));
  Json files = bundle.manifest().at("files");
  files.erase("fingerprints.safetensors");
  return folder / "scores" / hash_hex(parts.dump() + files.dump());
}

uint64_t key_of(const Passages& document) {
  uint64_t key = 0;
  for (const text::Passage& passage : document) key = hash64(passage.text, key);
  return key;
}

size_t count_words(const Passages& document) {
  size_t words = 0;
  for (const text::Passage& passage : document) words += passage.words;
  return words;
}

class Cached final : public Detector {
 public:
  Cached(const fs::path& file, size_t most, std::function<std::unique_ptr<Detector>()> load)
      : journal_(file), most_(most), load_(std::move(load)) {}

  std::vector<Score> score(std::span<const Passages> documents) const override {
    std::vector<Passages> missing;
    for (const Passages& document : documents) {
      if (journal_.find(key_of(document)) == nullptr) missing.push_back(document);
    }
    if (!missing.empty() && journal_.size() >= most_) {
      journal_.clear();
      missing.assign(documents.begin(), documents.end());
    }
    for (size_t first = 0, end = 0; first < missing.size();
         first = end) {  // A stopped run loses only a moment's work.
      constexpr size_t kWordsOfAThread = 6000;
      for (size_t words = 0; end < missing.size() && words < kWordsOfAThread * thread_count(); ++end)
        words += count_words(missing[end]);
      add(std::span(missing).subspan(first, end - first));
    }
    std::vector<Score> scores;
    for (const Passages& document : documents) {
      const std::vector<double>& numbers = *journal_.find(key_of(document));
      const auto sentences = numbers.begin() + 1 + std::ssize(document);
      scores.push_back({numbers[0], {numbers.begin() + 1, sentences}, {}, {sentences, numbers.end()}});
    }
    return scores;
  }

 private:
  void add(std::span<const Passages> documents) const {
    if (!detector_) detector_ = load_();
    std::vector<std::pair<uint64_t, std::vector<double>>> entries;
    for (const Score& score : detector_->score(documents)) {
      auto& numbers =
          entries.emplace_back(key_of(documents[entries.size()]), std::vector{score.value}).second;
      numbers.insert(numbers.end(), score.passages.begin(), score.passages.end());
      numbers.insert(numbers.end(), score.sentences.begin(), score.sentences.end());
    }
    journal_.add(entries);
  }

  mutable store::Journal journal_;
  size_t most_;
  std::function<std::unique_ptr<Detector>()> load_;
  mutable std::unique_ptr<Detector> detector_;
};

}  // namespace

std::unique_ptr<Detector> with_cache(const Cache& cache, const store::Bundle& bundle,
                                     const nn::Runtime& runtime,
                                     std::function<std::unique_ptr<Detector>()> load) {
  return std::make_unique<Cached>(journal_file(cache.folder, bundle, runtime), cache.most_scores,
                                  std::move(load));
}

size_t count_uncached_words(const fs::path& folder, const store::Bundle& bundle, const nn::Runtime& runtime,
                            std::span<const Passages> documents) {
  size_t words = 0;
  for (const store::Bundle& member : bundle.members())
    words = std::max(words, count_uncached_words(folder, member, runtime, documents));
  if (!bundle.members().empty()) return words;
  const store::Journal journal(journal_file(folder, bundle, runtime));
  for (const Passages& document : documents) {
    if (journal.find(key_of(document)) == nullptr) words += count_words(document);
  }
  return words;
}

}  // namespace detect::detectors
