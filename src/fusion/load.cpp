#include "detect/fusion/load.hpp"

#include <numeric>

#include "detect/base/error.hpp"
#include "detect/fusion/weights.hpp"

namespace detect::fusion {
namespace {

using detectors::Detector, detectors::Passages, detectors::Score;

class Fusion final : public Detector {
 public:
  Fusion(const store::Bundle& bundle, const LoadMethod& load_method) {
    const FusionFit fit = bundle.manifest().at("fitted");
    const size_t count = bundle.members().size();
    cascade_ = fit.cascade;
    const auto fits = [&](const learn::LinearModel& guess) {
      return guess.weights.size() + cascade_.costly.size() == count;
    };
    if (fit.weights.empty() || fit.weights.size() != count ||
        cascade_.guesses.size() != cascade_.costly.size() || !std::ranges::all_of(cascade_.guesses, fits) ||
        (!cascade_.costly.empty() && std::ranges::max(cascade_.costly) >= count))
      throw Error(bundle.folder().string() + " is damaged: its weights do not fit its members");
    combine_ = combination(fit, bundle.manifest().at("options"));
    for (const store::Bundle& member : bundle.members()) {
      members_.push_back(load_detector(member, load_method));
      calibrations_.push_back(member.manifest().at("calibration"));
    }
  }

  void run_all_members() override {
    cascade_ = {};
    for (const auto& member : members_) member->run_all_members();
  }

  std::vector<Score> score(std::span<const Passages> documents) const override {
    std::vector<Findings> findings(documents.size(), Findings(members_.size(), {NAN}));
    std::vector<size_t> places(documents.size());
    std::iota(places.begin(), places.end(), 0);
    ask_members(false, documents, places, findings);
    std::vector<Score> scores(documents.size());
    for (const size_t i : places) scores[i] = fuse(documents[i], findings[i], true);
    std::erase_if(places,
                  [&](size_t i) { return cascade_.costly.empty() || !cascade_.is_open(scores[i].value); });
    ask_members(true, documents, places, findings);
    for (const size_t i : places) scores[i] = fuse(documents[i], findings[i], false);
    return scores;
  }

 private:
  using Findings = std::vector<Score>;  // Each member's, of one document.

  void ask_members(bool costly, std::span<const Passages> documents, std::span<const size_t> places,
                   std::vector<Findings>& findings) const {
    std::vector<Passages> asked;
    for (const size_t i : places) asked.push_back(documents[i]);
    for (size_t member = 0; member < members_.size() && !asked.empty(); ++member) {
      if (cascade_.is_costly(member) != costly) continue;
      std::vector<Score> found = members_[member]->score(asked);
      for (size_t i = 0; i < places.size(); ++i) findings[places[i]][member] = std::move(found[i]);
    }
  }

  Score fuse(const Passages& document, const Findings& findings, bool guessing) const {
    Score fused;
    for (const Score& found : findings) {
      fused.members.push_back(found.value);
      if (fused.sentences.empty()) fused.sentences = found.sentences;
    }
    size_t words = 0;
    for (size_t passage = 0; passage < document.size(); ++passage) {
      std::vector<double> values;
      for (const Score& found : findings)
        values.push_back(found.passages.empty() ? NAN : found.passages[passage]);
      fused.passages.push_back(fuse(values, document[passage].words, guessing));
      words += document[passage].words;
    }
    fused.value = fuse(fused.members, words, guessing);
    return fused;
  }

  double fuse(std::vector<double> values, size_t words, bool guessing) const {
    for (size_t member = 0; member < values.size(); ++member)
      values[member] = calibrations_[member].logit(values[member]);
    if (guessing) values = cascade_.with_guesses(std::move(values));
    // A member that gave no score leaves the text without one.
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); })
               ? combine_(values, words)
               : NAN;
  }

  Combine combine_;
  Cascade cascade_;
  std::vector<std::unique_ptr<Detector>> members_;
  std::vector<stats::Calibration> calibrations_;
};

}  // namespace

std::unique_ptr<Detector> load_detector(const store::Bundle& bundle, const LoadMethod& load_method) {
  if (bundle.manifest().at("kind") == "fusion") return std::make_unique<Fusion>(bundle, load_method);
  return load_method(bundle);
}

}  // namespace detect::fusion
