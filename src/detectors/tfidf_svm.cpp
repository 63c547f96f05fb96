// A linear SVM on the TF-IDF of hashed word and character n-grams.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "detect/base/hash.hpp"
#include "detect/base/options.hpp"
#include "detect/base/parallel.hpp"
#include "detect/learn/linear_svm.hpp"
#include "detect/store/safetensors.hpp"
#include "detect/text/regex.hpp"
#include "detect/text/unicode.hpp"
#include "detectors/methods.hpp"

namespace detect::detectors {
namespace {

constexpr std::string_view kFile = "svm.safetensors";
constexpr int64_t kSharingAScale = 256;

struct TfidfOptions {
  std::vector<size_t> word_ngrams{1, 2};  // A punctuation mark counts as a word.
  std::vector<size_t> character_ngrams;
  bool lower_case = true;
  int hash_bits = 20;
  size_t min_texts = 2;
  double cost = 1;

  size_t width() const { return size_t{1} << hash_bits; }
};
DETECT_JSON_FIELDS(TfidfOptions, word_ngrams, character_ngrams, lower_case, hash_bits, min_texts, cost)

learn::SparseRow count_ngrams(std::string_view passage, const TfidfOptions& options) {
  static const text::Regex word_pattern(R"(\w+|[^\w\s])");
  const std::string text = options.lower_case ? text::lower_case(passage) : std::string(passage);
  std::vector<uint32_t> slots;
  const auto words = word_pattern.find_all(text);
  for (const size_t size : options.word_ngrams) {
    for (size_t first = 0; first + size <= words.size(); ++first) {
      uint64_t hash = 0;
      for (size_t i = first; i < first + size; ++i) hash = hash64(words[i].of(text), hash);
      slots.push_back(hash & (options.width() - 1));
    }
  }
  const auto letters = text::find_code_points(options.character_ngrams.empty() ? "" : std::string_view(text));
  for (const size_t size : options.character_ngrams) {
    for (size_t first = 0; first + size <= letters.size(); ++first) {
      slots.push_back(hash64(text::Span(letters[first].begin, letters[first + size - 1].end).of(text), size) &
                      (options.width() - 1));
    }
  }
  hwy::VQSort(slots.data(), slots.size(), hwy::SortAscending());
  learn::SparseRow counts;
  for (const uint32_t slot : slots) {
    if (counts.empty() || counts.back().index != slot) counts.push_back({slot, 0});
    ++counts.back().value;
  }
  counts.shrink_to_fit();
  return counts;
}

Json complete(const Json& given) {
  auto options = parse_options<TfidfOptions>(given, "options");
  const auto sound = [](size_t size) { return size >= 1 && size <= 10; };
  require_option(std::ranges::all_of(options.word_ngrams, sound), "options.word_ngrams",
                 "sizes from 1 to 10");
  require_option(std::ranges::all_of(options.character_ngrams, sound), "options.character_ngrams",
                 "sizes from 1 to 10");
  require_option(options.word_ngrams.size() + options.character_ngrams.size() > 0, "options.word_ngrams",
                 "given, unless character_ngrams is");
  require_option(options.hash_bits >= 8 && options.hash_bits <= 26, "options.hash_bits", "from 8 to 26");
  require_option(options.min_texts > 0, "options.min_texts", "at least 1");
  require_option(options.cost > 0, "options.cost", "above 0");
  return options;
}

class TfidfSvm final : public PassageDetector {
 public:
  TfidfSvm(const store::Bundle& bundle, const nn::Runtime& /*unused*/)
      : options_(complete(bundle.manifest().at("options"))) {
    const store::TensorFile file(bundle.folder() / kFile);
    idf_ = file.dequantized("idf");
    svm_ = {file.dequantized("weights"), bundle.manifest().at("fitted").at("intercept")};
    if (idf_.size() != options_.width() || svm_.weights.size() != options_.width()) {
      throw Error(bundle.folder().string() + " is damaged: its weights do not fit its hash_bits");
    }
  }

 private:
  std::vector<double> score_passages(std::span<const text::Passage> passages) const override {
    std::vector<double> scores(passages.size());
    parallel_for(passages.size(), [&](size_t i) {
      learn::SparseRow row = count_ngrams(passages[i].text, options_);
      learn::apply_tfidf(row, idf_);
      scores[i] = svm_(row);
    });
    return scores;
  }

  TfidfOptions options_;
  std::vector<float> idf_;
  learn::LinearSvm svm_;
};

Json fit(const Json& given, const Training& training) {
  const TfidfOptions options = given;
  const auto samples = training.sampler.epoch(training.data.train, 0);
  std::vector<learn::SparseRow> rows(samples.size());
  parallel_for(rows.size(), [&](size_t i) { rows[i] = count_ngrams(samples[i].passage.text, options); });
  const std::vector<float> idf = learn::fit_idf(rows, options.width(), options.min_texts);
  parallel_for(rows.size(), [&](size_t i) { learn::apply_tfidf(rows[i], idf); });
  const auto svm =
      learn::fit_linear_svm(rows, labels_of(samples), options.width(), options.cost, training.seed);
  store::TensorWriter writer;
  writer.add_quantized("idf", idf, options.width() / kSharingAScale);
  writer.add_quantized("weights", svm.weights, options.width() / kSharingAScale);
  writer.write(training.folder / kFile);
  return {{"intercept", svm.intercept}};
}

}  // namespace

Kind tfidf_svm_kind() {
  return {"tfidf_svm", complete, fit, load_as<TfidfSvm>, [](const Json&) { return Cost{.seconds = 1e-6}; }};
}

}  // namespace detect::detectors
