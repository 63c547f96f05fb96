#pragma once

#include "detect/learn/logistic.hpp"
#include "detect/store/safetensors.hpp"

namespace detect::learn {

struct ForestOptions {
  size_t trees = 200;
  size_t max_depth = 20;
  size_t min_leaf = 1;
  size_t split_features = 0;  // How many features each split chooses from; 0 is their number's square root.
  bool bootstrap = true;
};
DETECT_JSON_FIELDS(ForestOptions, trees, max_depth, min_leaf, split_features, bootstrap)

// A random forest with Gini splits and the classes weighted equally.
class Forest {
 public:
  Forest(const Rows& rows, const std::vector<bool>& machine, const ForestOptions& options, uint64_t seed);
  Forest(const store::TensorFile& file, size_t features);
  Forest(const Json& saved, size_t features);
  Json to_json() const;
  void save(store::TensorWriter& writer) const;

  double probability(std::span<const double> features) const;
  std::vector<double> probabilities(const Rows& rows) const;
  size_t trees() const { return roots_.size(); }

 private:
  bool fits(size_t features) const;

  // Nodes are in pre-order: a split's left child is the next node.
  std::vector<uint32_t> roots_;
  std::vector<int16_t> features_;  // -1 marks a leaf.
  std::vector<float> values_;      // A split's threshold, or a leaf's share of machine.
  std::vector<uint32_t> right_children_;
};

}  // namespace detect::learn
