#include "detectors/one_pass.hpp"

#include <cmath>

#include "detect/base/options.hpp"
#include "detectors/windows.hpp"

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

// With an observer, the "entropy" is the cross-entropy from it.
double negated_binoculars(Tokens tokens) {
  return likelihood(tokens) / std::max(-negated_entropy(tokens), kLeastDivisor);
}

template <class Value>
double deviation(Tokens tokens, const Value& value) {
  const double center = mean(tokens, value);
  return std::sqrt(
      mean(tokens, [&](Token token) { return std::pow(std::invoke(value, token) - center, 2); }));
}

// How much likelier the token is than the model expected, in deviations. The floor keeps a sure model's slip
// bounded.
double standard_score(Token token) {
  return (token.log_probability - token.mean) / std::sqrt(token.variance + 1);
}

double surprise_change(Tokens tokens) {
  double sum = 0;
  for (size_t i = 1; i < tokens.size(); ++i)
    sum += std::abs(tokens[i].log_probability - tokens[i - 1].log_probability);
  return sum / tokens.size();
}

}  // namespace

const std::vector<OnePassStatistic>& one_pass_statistics() {
  static const std::vector<OnePassStatistic> all{
      {"fast_detectgpt", fast_detectgpt},
      {"likelihood", likelihood},
      {"entropy", negated_entropy},
      {"rank", negated_rank},
      {"log_rank", negated_log_rank},
      {"lrr", likelihood_log_rank_ratio},
      {"gltr_10", share_ranked_within<10>},
      {"gltr_100", share_ranked_within<100>},
      {"gltr_1000", share_ranked_within<1000>},
      {"binoculars", negated_binoculars},
      {"top_share", share_ranked_within<1>},
      {"standard_score", [](Tokens tokens) { return mean(tokens, standard_score); }},
      {"standard_score_spread", [](Tokens tokens) { return -deviation(tokens, standard_score); }},
      {"surprise_share",
       [](Tokens tokens) {
         return -mean(tokens, [](Token token) { return standard_score(token) < -2 ? 1 : 0; });
       }},
      {"surprise_spread",
       [](Tokens tokens) { return -deviation(tokens, &nn::TokenStatistics::log_probability); }},
      {"surprise_change", [](Tokens tokens) { return -surprise_change(tokens); }},
      {"entropy_spread", [](Tokens tokens) { return -deviation(tokens, &nn::TokenStatistics::mean); }}};
  return all;
}

const OnePassStatistic& find_statistic(const std::string& name) {
  return find_named("the statistic", name, one_pass_statistics());
}

OnePass::OnePass(const fs::path& folder, size_t max_tokens, const nn::Runtime& runtime,
                 const fs::path& observer)
    : tokenizer_(folder),
      model_(nn::load_language_model(folder, runtime, warm_up_tokens(tokenizer_), observer)),
      window_(std::min(max_tokens, model_->max_tokens())) {
  if (!observer.empty() && warm_up_tokens(text::Tokenizer(observer)) != warm_up_tokens(tokenizer_))
    throw UsageError(R"("options.observer" must have the tokenizer of "options.base")");
}

learn::Rows OnePass::measure(std::span<const text::Passage> passages,
                             const std::vector<std::string>& statistics,
                             std::span<const size_t> layers) const {
  const auto [sequences, owners] = causal_windows(tokenizer_, passages, window_);
  std::vector<nn::Reading> judged(passages.size());
  const auto windows = model_->read(sequences, layers);
  for (size_t i = 0; i < windows.size(); ++i) {
    auto& [all, sums] = judged[owners[i]];
    std::ranges::copy(windows[i].tokens, std::back_inserter(all));
    sums.resize(windows[i].states.size());
    std::ranges::transform(sums, windows[i].states, sums.begin(), std::plus{});
  }
  learn::Rows rows(passages.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const std::string& name : statistics) rows[i].push_back(find_statistic(name).of(judged[i].tokens));
    for (const double sum : judged[i].states) rows[i].push_back(sum / judged[i].tokens.size());
  }
  return rows;
}

}  // namespace detect::detectors
