#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace detect::learn {

struct Feature {
  uint32_t index;
  float value;
};
using SparseRow = std::vector<Feature>;

struct LinearSvm {
  std::vector<float> weights;
  double intercept = 0;

  double operator()(const SparseRow& row) const;
};

// Squared hinge loss with the classes weighted equally: scikit-learn's LinearSVC(class_weight="balanced").
LinearSvm fit_linear_svm(std::span<const SparseRow> rows, const std::vector<bool>& machine, size_t width,
                         double cost, uint64_t seed);

// TF-IDF as scikit-learn's TfidfTransformer(sublinear_tf=True) has it. Rare terms get an IDF of 0.
std::vector<float> fit_idf(std::span<const SparseRow> counts, size_t width, size_t min_rows);
void apply_tfidf(SparseRow& counts, std::span<const float> idf);

}  // namespace detect::learn
