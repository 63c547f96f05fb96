#include "detectors/one_pass.hpp"

#include <cmath>

#include "detect/base/options.hpp"

namespace detect::detectors {
namespace {

using Tokens = std::span<const nn::TokenStatistics>;
using Token = const nn::TokenStatistics&;

// Keeps a ratio finite for a text whose every token the model was sure of.
constexpr double kLeastDivisor = 1e-6;

template <class Value>
double mean(Tokens tokens, const Value& value) {
  double sum = 0;
  for (Token token : tokens) sum += std::invoke(value, token);
  return sum / tokens.size();
}

double likelihood(Tokens tokens) { return mean(tokens, &nn::TokenStatistics::log_probability); }
double negated_entropy(Tokens tokens) { return mean(tokens, &nn::TokenStatistics::mean); }
double negated_rank(Tokens tokens) { return -mean(tokens, &nn::TokenStatistics::rank); }

double negated_log_rank(Tokens tokens) {
  return -mean(tokens, [](Token token) { return std::log(token.rank); });
}

template <int kRank>
double share_ranked_within(Tokens tokens) {
  return mean(tokens, [](Token token) { return token.rank <= kRank ? 1 : 0; });
}

double likelihood_log_rank_ratio(Tokens tokens) {
  return -likelihood(tokens) / std::max(-negated_log_rank(tokens), kLeastDivisor);
}

double fast_detectgpt(Tokens tokens) {
  const double variance = std::max(mean(tokens, &nn::TokenStatistics::variance), kLeastDivisor);
  return (likelihood(tokens) - negated_entropy(tokens)) * std::sqrt(tokens.size() / variance);
}

}  // namespace

const OnePassStatistic& find_statistic(const std::string& name) {
  static const std::vector<OnePassStatistic> all{{"fast_detectgpt", fast_detectgpt},
                                                 {"likelihood", likelihood},
                                                 {"entropy", negated_entropy},
                                                 {"rank", negated_rank},
                                                 {"log_rank", negated_log_rank},
                                                 {"lrr", likelihood_log_rank_ratio},
                                                 {"gltr_10", share_ranked_within<10>},
                                                 {"gltr_100", share_ranked_within<100>},
                                                 {"gltr_1000", share_ranked_within<1000>}};
  return find_named("the statistic", name, all);
}

}  // namespace detect::detectors
