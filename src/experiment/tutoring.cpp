#include "experiment/tutoring.hpp"

#include <algorithm>

#include "detect/base/options.hpp"

namespace detect::experiment {
namespace {

// The examples that the model can score, with their log-odds.
std::vector<std::pair<double, corpus::Example*>> score(const Model& model,
                                                       std::vector<corpus::Example>& examples,
                                                       bool humans_only) {
  std::vector<corpus::Example*> asked;
  std::vector<corpus::Document> documents;
  for (corpus::Example& example : examples) {
    if (!humans_only || !example.machine)
      documents.push_back({.text = asked.emplace_back(&example)->prose.text()});
  }
  const Outcomes outcomes = outcomes_of(model, documents);
  std::vector<std::pair<double, corpus::Example*>> scored;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].ok()) scored.emplace_back(outcomes[i].log_odds, asked[i]);
  }
  return scored;
}

}  // namespace

Tutoring::Tutoring(const Config& config, const nn::Runtime& runtime) : config_(config) {
  if (const auto& [model, share, weight] = config.hard_negatives; !model.empty()) {
    require_option(share > 0 && share <= 1 && weight > 0, "hard_negatives.share",
                   "above 0 and at most 1, with a weight above 0");
    require_option(config.data.value("crops", 0) > 0, "data.crops", "above 0 for hard_negatives to count");
    miner_.emplace(open_bundle(model), runtime).skip_passages();
  }
  if (const auto& [model, share] = config.distill; !model.empty()) {
    require_option(share > 0 && share <= 1, "distill.share", "above 0 and at most 1");
    require_option(config.kind == "encoder", "kind", "encoder, to distill");
    teacher_.emplace(open_bundle(model), runtime).skip_passages();
  }
}

void Tutoring::apply_to(std::vector<corpus::Example>& examples) const {
  if (miner_) {
    auto humans = score(*miner_, examples, true);
    std::ranges::sort(humans, std::greater{});
    humans.resize(std::ceil(config_.hard_negatives.share * humans.size()));
    for (const auto& [log_odds, example] : humans) example->weight *= config_.hard_negatives.weight;
  }
  if (!teacher_) return;
  for (const auto& [log_odds, example] : score(*teacher_, examples, false))
    example->target = std::lerp(example->target, stats::sigmoid(log_odds), config_.distill.share);
}

std::vector<store::Bundle> Tutoring::teachers() const {
  std::vector<store::Bundle> bundles;
  if (teacher_) bundles.push_back(open_bundle(config_.distill.model));
  const fs::path start = config_.options.value(config_.kind == "encoder" ? "base" : "start", "");
  if (!start.empty() && fs::exists(start / "manifest.json")) bundles.emplace_back(start);
  return bundles;
}

}  // namespace detect::experiment
