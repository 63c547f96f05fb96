#include "detect/experiment/evaluation.hpp"

#include <cmath>

namespace detect::experiment {

std::optional<bool> Evaluation::flagged(const ScoreRow& row) const {
  if (threshold_) return row.probability.value_or(row.score) > *threshold_;
  if (row.verdict) return row.verdict == stats::Verdict::likely_machine;
  if (row.probability) return *row.probability > 0.5;
  return std::nullopt;
}

void Evaluation::add(const corpus::Document& document, const ScoreRow* row) {
  add_to(overall_, document, row);
  for (const std::string& tag : tags_) {
    if (document.tags.contains(tag)) add_to(by_tag_[tag][document.tag(tag)], document, row);
  }
}

void Evaluation::add_to(Slice& slice, const corpus::Document& document, const ScoreRow* row) const {
  ++slice.documents;
  if (document.status != corpus::Status::ok) {
    ++slice.unscored[std::string(name(document.status))];
  } else if (row == nullptr || !row->ok()) {
    ++slice.unscored[row == nullptr ? "missing" : std::string(name(row->status))];
  } else {
    const corpus::Label label = document.label();
    const std::optional<bool> flag = flagged(*row);
    slice.undecided |= !flag;
    if (label == corpus::Label::mixed) {
      ++slice.mixed;
      slice.mixed_flagged += flag.value_or(false) ? 1 : 0;
    } else {
      slice.scored.push_back({row->score, label == corpus::Label::machine});
      slice.confusion.add(label == corpus::Label::machine, flag.value_or(false));
    }
  }
}

Json Evaluation::Slice::results() const {
  const auto defined = [](double value) { return std::isnan(value) ? Json() : Json(value); };
  const auto decided = [&](double value) { return undecided ? Json() : defined(value); };
  const size_t machines = std::ranges::count(scored, true, &stats::Scored::machine);
  const stats::Roc roc(scored);
  return {{"documents", documents},
          {"human", scored.size() - machines},
          {"machine", machines},
          {"mixed", mixed},
          {"unscored", unscored},
          {"accuracy", decided(confusion.accuracy())},
          {"precision", decided(confusion.precision())},
          {"recall", decided(confusion.recall())},
          {"f1", decided(confusion.f1())},
          {"fpr", decided(confusion.false_positive_rate())},
          {"auroc", defined(roc.area())},
          {"tpr_at_1pct_fpr", defined(roc.tpr_at(0.01))},
          {"tpr_at_5pct_fpr", defined(roc.tpr_at(0.05))},
          {"mixed_flagged", decided(mixed > 0 ? static_cast<double>(mixed_flagged) / mixed : NAN)}};
}

Json Evaluation::results() const {
  Json by = Json::object();
  for (const std::string& tag : tags_) {
    if (!by_tag_.contains(tag)) continue;
    std::vector<std::pair<const std::string, Json>> slices;  // Adding keys one by one takes quadratic time.
    for (const auto& [value, slice] : by_tag_.at(tag)) slices.emplace_back(value, slice.results());
    by[tag] = Json::object_t(slices.begin(), slices.end());
  }
  return {
      {"threshold", threshold_ ? Json(*threshold_) : Json()}, {"overall", overall_.results()}, {"by", by}};
}

}  // namespace detect::experiment
