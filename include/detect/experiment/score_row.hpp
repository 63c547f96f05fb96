#pragma once

#include <optional>

#include "detect/corpus/document.hpp"
#include "detect/stats/thresholds.hpp"

namespace detect::experiment {

struct BranchScore {
  std::string name;
  double score;  // NaN, which is null in JSON, if a cascade did not run it.
  double probability;
};

struct PassageScore {
  size_t start;  // In code points of the text as read.
  size_t end;
  double score;
  stats::Verdict verdict;
  size_t words = 0;
};

struct LeftOut {
  size_t start;  // In code points of the text as read.
  size_t end;
  std::string_view kind;
};

// The part of a row that is measured and fused. Only one whose status is ok has a score.
struct Outcome {
  corpus::Status status = corpus::Status::ok;
  bool missing = false;  // From a score file.
  double score = 0;
  double log_odds = 0;                // Of the probability, and not saturated as that may be.
  std::optional<double> probability;  // A score file may lack these.
  std::optional<stats::Verdict> verdict;
  std::optional<size_t> words;

  bool ok() const { return status == corpus::Status::ok && !missing; }
  bool failed() const { return status >= corpus::Status::unreadable; }
  std::string_view status_name() const { return missing ? "missing" : name(status); }
};
using Outcomes = std::vector<Outcome>;

// What becomes of one document. See docs/formats.md.
struct ScoreRow : Outcome {
  std::string id;
  std::string reason;
  std::vector<BranchScore> branches;
  std::vector<PassageScore> passages;
  std::string model;
  std::string student;
  std::vector<LeftOut> left_out;
  size_t hidden_characters = 0;
  size_t look_alike_letters = 0;
  std::optional<double> p_value;
};

Json to_json(const ScoreRow& row);

}  // namespace detect::experiment
