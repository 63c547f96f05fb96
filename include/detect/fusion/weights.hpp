#pragma once

#include <algorithm>
#include <functional>

#include "detect/corpus/dataset.hpp"
#include "detect/learn/stackers.hpp"

namespace detect::fusion {

// Keeps one member of each cluster of members that vote alike.
struct SelectOptions {
  std::string by = "none";   // none; centroid, for the nearest to it; or objective, for the best.
  double min_objective = 0;  // Members below it are dropped first.
  size_t min_clusters = 2;
  size_t max_clusters = 6;
  size_t trials = 40;
  uint64_t seed = 1;
};
DETECT_JSON_FIELDS(SelectOptions, by, min_objective, min_clusters, max_clusters, trials, seed)

// Costly members run only where the others leave the verdict open.
struct CascadeOptions {
  std::vector<std::string> members;
  double loss = 0.005;        // The share of machine texts that may fall on the other side of a threshold.
  double loosest_fpr = 0.02;  // Of the thresholds that are kept so.
  double strictest_fpr = 0.002;
};
DETECT_JSON_FIELDS(CascadeOptions, members, loss, loosest_fpr, strictest_fpr)

struct Cascade {
  std::vector<size_t> costly;               // Their places among the chosen members.
  std::vector<learn::LinearModel> guesses;  // Of each one's log-odds, from the cheap members'.
  double open_from = 0;                     // The fused scores, with those guesses, that are not settled.
  double open_to = 0;
  double open_share = 0;  // Of the texts that it was fitted on.

  bool is_costly(size_t member) const { return std::ranges::count(costly, member) > 0; }
  bool is_open(double score) const { return score >= open_from && score <= open_to; }
  std::vector<double> with_guesses(std::vector<double> logits) const;
};
DETECT_JSON_FIELDS(Cascade, costly, guesses, open_from, open_to, open_share)

// See docs/fusion.md.
struct FusionOptions {
  std::string method = "simplex";
  std::string space = "probability";  // What is combined: probability or logit.
  std::string objective = "f1";
  double objective_fpr = 0.05;
  double step = 0.05;
  double min_weight = 0;
  corpus::TagFilter where;           // The texts that choose the weights; all of them set the thresholds.
  std::string learner = "logistic";  // For stacking.
  std::string worst_of;              // A tag: the objective is then that of its worst value's machine texts.
  std::vector<size_t> length_bands;  // The word counts at which other weights start.
  SelectOptions select;
  CascadeOptions cascade;

  void check(size_t members) const;  // Throws UsageError.
  // Whether its scores on the texts that it was fitted on are too good to set thresholds by.
  bool memorizes() const { return learner != "logistic"; }
  bool is_weighted() const { return method == "simplex" || method == "powell" || method == "average"; }
};
DETECT_JSON_FIELDS(FusionOptions, method, space, objective, objective_fpr, step, min_weight, where, learner,
                   worst_of, length_bands, select, cascade)

struct FusionFit {
  std::vector<double> weights;  // One for each of `chosen`.
  double intercept = 0;         // For logistic stacking.
  double objective = -1;
  std::vector<size_t> chosen;  // The places of the members kept.
  learn::Rows longer_weights;  // From each of the length bands on.
  Json learner;                // What another stacker fitted.
  Cascade cascade;
};
DETECT_JSON_FIELDS(FusionFit, weights, intercept, objective, chosen, longer_weights, learner, cascade)

// What the members made of one labelled text.
struct Vote {
  std::vector<double> logits;  // Calibrated.
  bool machine = false;
  size_t words = 0;
  std::string slice;  // Its value of the tag `worst_of`.
};
using Votes = std::vector<Vote>;

// The fused log-odds, from the chosen members' calibrated log-odds.
using Combine = std::function<double(std::span<const double> logits, size_t words)>;
Combine combination(const FusionFit& fit, const FusionOptions& options);  // As if every member ran.
double cascaded(const Combine& combine, const Cascade& cascade, const std::vector<double>& logits,
                size_t words);

template <class Item>
std::vector<Item> pick(const std::vector<Item>& all, std::span<const size_t> places) {
  std::vector<Item> some;
  some.reserve(places.size());
  for (const size_t place : places) some.push_back(all[place]);
  return some;
}

double objective_of(const FusionFit& fit, const Votes& votes, const FusionOptions& options);
std::vector<double> objectives_alone(const Votes& votes, const FusionOptions& options);  // Each member's.

// Visits every point of the grid, with the first weight rising slowest.
void walk_simplex(size_t members, const FusionOptions& options,
                  const std::function<void(std::span<const double>)>& visit);

// The simplex takes the first point of the grid at which the objective is highest.
FusionFit fit_fusion(Votes votes, const FusionOptions& options);

// `names` are those of all the members, whose logits the votes have. Throws UsageError.
void check_cascade(const FusionOptions& options, const std::vector<std::string>& names);
Cascade fit_cascade(const Votes& votes, const FusionFit& fit, const FusionOptions& options,
                    const std::vector<std::string>& names);

}  // namespace detect::fusion
