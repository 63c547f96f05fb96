#include "detect/learn/forest.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "detect/base/error.hpp"
#include "detect/base/parallel.hpp"
#include "detect/base/random.hpp"

namespace detect::learn {
namespace {

struct Node {
  int16_t feature;
  float value;
  uint32_t right_child;
};

struct Mass {
  double human = 0;
  double machine = 0;

  void operator+=(const Mass& other) {
    human += other.human;
    machine += other.machine;
  }
  Mass operator-(const Mass& other) const { return {human - other.human, machine - other.machine}; }
  double impurity() const { return human * machine / (human + machine); }  // Gini's, times half the mass.
};

using Classes = std::array<std::vector<uint32_t>, 2>;  // The human rows, and the machine rows.

// A value and its row, as an integer that sorts as the pair does.
struct Keyed {
  static uint64_t of(float value, uint32_t row) {
    return uint64_t{flipped(std::bit_cast<uint32_t>(value + 0.F)) ^ kSign} << 32 | row;
  }
  static float value(uint64_t key) { return std::bit_cast<float>(flipped((key >> 32) ^ kSign)); }
  static uint32_t row(uint64_t key) { return key; }

 private:
  static constexpr uint32_t kSign = 1U << 31;
  static uint32_t flipped(uint32_t bits) { return (bits & kSign) != 0 ? bits ^ ~kSign : bits; }
};

class TreeGrower {
 public:
  TreeGrower(const std::vector<std::vector<float>>& columns, const Classes& classes,
             const ForestOptions& options, Random random)
      : columns_(columns),
        options_(options),
        random_(random),
        masses_(columns[0].size()),
        features_(columns.size()) {
    std::iota(features_.begin(), features_.end(), 0);
    const auto add = [&](size_t row, size_t label, double mass) {
      (label == 1 ? masses_[row].machine : masses_[row].human) += mass;
    };
    if (options.bootstrap) {
      for (size_t draw = 0; draw < masses_.size(); ++draw) {
        const size_t label = random_.below(2);
        add(classes[label][random_.below(classes[label].size())], label, 1);
      }
      return;
    }
    for (const size_t label : {0, 1}) {
      for (const uint32_t row : classes[label]) add(row, label, 1.0 / classes[label].size());
    }
  }

  std::vector<Node> grow() {
    std::vector<uint32_t> rows;
    for (size_t row = 0; row < masses_.size(); ++row) {
      if (masses_[row].human + masses_[row].machine > 0) rows.push_back(row);
    }
    grow(rows, 0);
    return std::move(nodes_);
  }

 private:
  struct Split {
    double impurity = HUGE_VAL;
    int16_t feature = -1;
    float threshold = 0;
  };

  void grow(std::span<uint32_t> rows, size_t depth) {
    Mass total;
    for (const uint32_t row : rows) total += masses_[row];
    const bool may_split =
        depth < options_.max_depth && total.impurity() > 0 && rows.size() >= 2 * options_.min_leaf;
    const Split split = may_split ? best_split(rows, total) : Split{};
    if (split.feature < 0) {
      nodes_.push_back({-1, static_cast<float>(total.machine / (total.human + total.machine)), 0});
      return;
    }
    const size_t node = nodes_.size();
    nodes_.push_back({split.feature, split.threshold, 0});
    const auto right = std::ranges::stable_partition(
        rows, [&](uint32_t row) { return columns_[split.feature][row] <= split.threshold; });
    grow({rows.begin(), right.begin()}, depth + 1);
    nodes_[node].right_child = nodes_.size();
    grow(right, depth + 1);
  }

  Split best_split(std::span<const uint32_t> rows, const Mass& total) {
    size_t left_to_try = options_.split_features > 0 ? options_.split_features
                                                     : static_cast<size_t>(std::sqrt(features_.size()));
    random_.shuffle(features_);
    Split best;
    for (const int16_t feature : features_) {
      sorted_.resize(rows.size());
      std::ranges::transform(rows, sorted_.begin(),
                             [&](uint32_t row) { return Keyed::of(columns_[feature][row], row); });
      hwy::VQSort(sorted_.data(), sorted_.size(), hwy::SortAscending());
      if (Keyed::value(sorted_.front()) == Keyed::value(sorted_.back()))
        continue;  // A constant feature is not a try.
      Mass left;
      for (size_t count = 1; count + options_.min_leaf <= sorted_.size(); ++count) {
        left += masses_[Keyed::row(sorted_[count - 1])];
        const float below = Keyed::value(sorted_[count - 1]);
        const float above = Keyed::value(sorted_[count]);
        if (count < options_.min_leaf || below == above) continue;
        const double impurity = left.impurity() + (total - left).impurity();
        if (!(impurity < best.impurity)) continue;
        const float middle = std::midpoint(below, above);
        best = {impurity, feature, middle < above ? middle : below};
      }
      if (--left_to_try == 0) break;
    }
    return best;
  }

  const std::vector<std::vector<float>>& columns_;
  const ForestOptions& options_;
  Random random_;
  std::vector<Mass> masses_;
  std::vector<int16_t> features_;
  std::vector<uint64_t> sorted_;
  std::vector<Node> nodes_;
};

}  // namespace

Forest::Forest(const Rows& rows, const std::vector<bool>& machine, const ForestOptions& options,
               uint64_t seed) {
  std::vector<std::vector<float>> columns(rows.front().size());
  Classes classes;
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t feature = 0; feature < columns.size(); ++feature)
      columns[feature].push_back(rows[row][feature]);
    classes[machine[row] ? 1 : 0].push_back(row);
  }
  std::vector<std::vector<Node>> trees(options.trees);
  parallel_for(trees.size(),
               [&](size_t i) { trees[i] = TreeGrower(columns, classes, options, Random(seed, i)).grow(); });
  for (const auto& tree : trees) {
    roots_.push_back(features_.size());
    for (const Node& node : tree) {
      features_.push_back(node.feature);
      values_.push_back(node.value);
      right_children_.push_back(roots_.back() + node.right_child);
    }
  }
}

Forest::Forest(const store::TensorFile& file, size_t features)
    : roots_(file.values<uint32_t>("forest.roots")),
      features_(file.values<int16_t>("forest.features")),
      values_(file.values<float>("forest.values")),
      right_children_(file.values<uint32_t>("forest.right_children")) {
  if (!fits(features)) throw Error(file.path().string() + " holds a forest that does not fit its features");
}

Forest::Forest(const Json& saved, size_t features) {
  saved.at("roots").get_to(roots_);
  saved.at("features").get_to(features_);
  saved.at("values").get_to(values_);
  saved.at("right_children").get_to(right_children_);
  if (!fits(features)) throw Error("the saved forest does not fit its features");
}

Json Forest::to_json() const {
  return {
      {"roots", roots_}, {"features", features_}, {"values", values_}, {"right_children", right_children_}};
}

bool Forest::fits(size_t features) const {
  const size_t nodes = features_.size();
  bool sound = !roots_.empty() && std::ranges::max(roots_) < nodes && values_.size() == nodes &&
               right_children_.size() == nodes;
  for (size_t node = 0; sound && node < nodes; ++node) {
    sound = features_[node] < 0 || (std::cmp_less(features_[node], features) &&
                                    right_children_[node] > node && right_children_[node] < nodes);
  }
  return sound;
}

void Forest::save(store::TensorWriter& writer) const {
  writer.add("forest.roots", roots_);
  writer.add("forest.features", features_);
  writer.add("forest.values", values_);
  writer.add("forest.right_children", right_children_);
}

double Forest::probability(std::span<const double> features) const {
  return probabilities({{features.begin(), features.end()}})[0];
}

// A tree at a time, which then stays in the cache, and several rows at once, whose steps do not wait for each
// other.
std::vector<double> Forest::probabilities(const Rows& rows) const {
  constexpr size_t kRowsOfATask = 2048;
  constexpr size_t kTogether = 8;
  std::vector<double> shares(rows.size());
  parallel_for((rows.size() + kRowsOfATask - 1) / kRowsOfATask, [&](size_t task) {
    const size_t end = std::min(rows.size(), (task + 1) * kRowsOfATask);
    for (const uint32_t root : roots_) {
      for (size_t first = task * kRowsOfATask; first < end; first += kTogether) {
        std::array<uint32_t, kTogether> nodes;
        nodes.fill(root);
        const size_t count = std::min(kTogether, end - first);
        for (bool descends = true; std::exchange(descends, false);) {
          for (size_t i = 0; i < count; ++i) {
            const uint32_t node = nodes[i];
            const bool splits = features_[node] >= 0;
            const uint32_t goes_left =
                static_cast<float>(rows[first + i][std::max<int>(features_[node], 0)]) <= values_[node];
            const uint32_t child =
                goes_left * (node + 1) + (1 - goes_left) * right_children_[node];  // Without a branch.
            nodes[i] += splits * (child - node);
            descends |= splits;
          }
        }
        for (size_t i = 0; i < count; ++i) shares[first + i] += values_[nodes[i]];
      }
    }
  });
  for (double& share : shares) share /= roots_.size();
  return shares;
}

}  // namespace detect::learn
