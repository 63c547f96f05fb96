#include "detect/fusion/simplex.hpp"

#include <numeric>

#include "support/scratch.hpp"

namespace detect::test {

size_t count_points(size_t members, const fusion::SimplexOptions& options) {
  size_t points = 0;
  fusion::walk_simplex(members, options, [&](std::span<const double> weights) {
    ++points;
    EXPECT_NEAR(std::accumulate(weights.begin(), weights.end(), 0.0), 1, 1e-12);
    EXPECT_GE(std::ranges::min(weights), options.min_weight);
  });
  return points;
}

TEST(Simplex, WalksTheWholeGrid) {
  EXPECT_EQ(count_points(3, {}), 231);
  EXPECT_EQ(count_points(1, {}), 1);
  EXPECT_EQ(count_points(4, {.min_weight = 0.05}), 969);
}

TEST(Simplex, KeepsTheFirstOfEqualPoints) {
  EXPECT_THAT(fusion::search_simplex({{1, 1, 1}, {-1, -1, -1}}, {true, false}, {}).weights,
              testing::ElementsAre(0, 0, 1));
}

TEST(Simplex, RanksProbabilitiesThatRoundToOne) {
  const std::vector weights{0.5, 0.5};
  EXPECT_LT(fusion::combine(std::vector{50.0, 60.0}, weights, {}),
            fusion::combine(std::vector{51.0, 60.0}, weights, {}));
}

TEST(Simplex, RefusesAGridThatCannotBeWalked) {
  EXPECT_THAT([] { fusion::SimplexOptions{.step = 0.3}.check(3); }, fails_with<UsageError>("options.step"));
  EXPECT_THAT([] { fusion::SimplexOptions{.step = 0.01}.check(12); }, fails_with<UsageError>("million"));
  EXPECT_THAT([] { fusion::SimplexOptions{.min_weight = 0.4}.check(3); },
              fails_with<UsageError>("min_weight"));
}

}  // namespace detect::test
