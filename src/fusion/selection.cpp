#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <ranges>

#include "detect/base/error.hpp"
#include "detect/learn/clustering.hpp"
#include "detect/learn/search.hpp"
#include "fusion/parts.hpp"

namespace detect::fusion {
namespace {

struct Clustering {
  learn::Rows layout;
  learn::Mixture mixture;
};

// `settings` has the neighbours, the least distance, the dimensions and the clusters, each from 0 to 1.
Clustering cluster(const learn::Rows& points, const learn::Point& settings, const SelectOptions& options) {
  const auto whole = [&](size_t setting, size_t least, size_t most) {
    most = std::min(most, points.size() - 1);
    return std::min(most, least + static_cast<size_t>(settings[setting] * (most + 1 - least)));
  };
  learn::Rows layout = learn::umap(points, {whole(0, 2, 15), settings[1] / 2, whole(2, 2, 5)}, options.seed);
  learn::Mixture mixture =
      learn::fit_mixture(layout, whole(3, options.min_clusters, options.max_clusters), options.seed);
  return {std::move(layout), std::move(mixture)};
}

}  // namespace

std::vector<size_t> select_members(const Votes& votes, const FusionOptions& options) {
  const SelectOptions& select = options.select;
  std::vector<size_t> members(votes[0].logits.size());
  std::iota(members.begin(), members.end(), 0);
  if (select.by == "none") return members;
  const std::vector<double> alone = objectives_alone(votes, options);
  std::erase_if(members, [&](size_t member) { return alone[member] < select.min_objective; });
  if (members.empty())
    throw Error(std::format("the best member's {} is {:.3f}; lower options.select.min_objective",
                            options.objective, std::ranges::max(alone)));
  if (members.size() <= select.min_clusters) return members;

  learn::Rows points(members.size());
  for (const Vote& vote : votes) {
    const auto inputs = stacking_inputs(vote.logits, options);
    for (size_t i = 0; i < members.size(); ++i) points[i].push_back(inputs[members[i]]);
  }
  const auto silhouette = [&](const learn::Point& settings) {
    const Clustering found = cluster(points, settings, select);
    return learn::silhouette(found.layout, found.mixture.clusters);
  };
  const auto [layout, mixture] =
      cluster(points, learn::search_by_bayes(silhouette, 4, select.trials, select.seed), select);
  std::map<size_t, std::pair<double, size_t>> experts;  // For each cluster, the least cost and whose it is.
  for (size_t i = 0; i < members.size(); ++i) {
    const size_t own = mixture.clusters[i];
    const std::pair offer(
        select.by == "centroid" ? learn::distance(layout[i], mixture.means[own]) : -alone[members[i]],
        members[i]);
    auto& expert = experts.try_emplace(own, offer).first->second;
    expert = std::min(expert, offer);
  }
  members.clear();
  for (const auto& [cost, member] : std::views::values(experts)) members.push_back(member);
  std::ranges::sort(members);
  return members;
}

}  // namespace detect::fusion
