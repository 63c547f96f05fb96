#include "detect/learn/linear_svm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "detect/base/random.hpp"

namespace detect::learn {
namespace {

double squared_norm(const SparseRow& row) {
  double sum = 0;
  for (const Feature& feature : row) sum += feature.value * feature.value;
  return sum;
}

}  // namespace

double LinearSvm::operator()(const SparseRow& row) const {
  double sum = intercept;
  for (const Feature& feature : row) sum += weights[feature.index] * feature.value;
  return sum;
}

// Coordinate descent on the dual, with the intercept as one more feature.
LinearSvm fit_linear_svm(std::span<const SparseRow> rows, const std::vector<bool>& machine, size_t width,
                         double cost, uint64_t seed) {
  constexpr double kTolerance = 1e-3;
  constexpr int kMostPasses = 1000;
  const double machines = std::ranges::count(machine, true);
  LinearSvm model{std::vector<float>(width)};
  std::vector<double> duals(rows.size());
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  Random random(seed);
  double worst = HUGE_VAL;
  for (int pass = 0; pass < kMostPasses && worst > kTolerance; ++pass) {
    random.shuffle(order);
    worst = 0;
    for (const size_t i : order) {
      const double sign = machine[i] ? 1 : -1;
      const double ridge = (machine[i] ? machines : rows.size() - machines) / (cost * rows.size());
      const double gradient = sign * model(rows[i]) - 1 + ridge * duals[i];
      if (duals[i] == 0 && gradient >= 0) continue;
      worst = std::max(worst, std::abs(gradient));
      const double change = std::max(-duals[i], -gradient / (squared_norm(rows[i]) + 1 + ridge));
      duals[i] += change;
      for (const Feature& feature : rows[i]) model.weights[feature.index] += sign * change * feature.value;
      model.intercept += sign * change;
    }
  }
  return model;
}

std::vector<float> fit_idf(std::span<const SparseRow> counts, size_t width, size_t min_rows) {
  std::vector<float> idf(width);
  for (const SparseRow& row : counts) {
    for (const Feature& feature : row) ++idf[feature.index];
  }
  for (float& rows : idf) rows = rows < min_rows ? 0 : 1 + std::log((1.0 + counts.size()) / (1 + rows));
  return idf;
}

void apply_tfidf(SparseRow& counts, std::span<const float> idf) {
  for (Feature& feature : counts) feature.value = (1 + std::log(feature.value)) * idf[feature.index];
  std::erase_if(counts, [](const Feature& feature) { return feature.value == 0; });
  const double norm = std::sqrt(squared_norm(counts));
  for (Feature& feature : counts) feature.value /= norm;
}

}  // namespace detect::learn
