#include <set>

#include "detect/base/options.hpp"
#include "detect/fusion/weights.hpp"

namespace detect::fusion {
namespace {

struct Scores {
  double guessed;
  double full;
};

std::vector<double> cheap_logits(const Cascade& cascade, const std::vector<double>& logits) {
  std::vector<double> cheap;
  for (size_t member = 0; member < logits.size(); ++member) {
    if (!cascade.is_costly(member)) cheap.push_back(logits[member]);
  }
  return cheap;
}

double threshold_at(double fpr, std::vector<Scores> humans) {
  const auto place = humans.begin() + static_cast<size_t>(fpr * humans.size());
  std::ranges::nth_element(humans, place, std::greater{}, &Scores::full);
  return place->full;
}

// How far below the threshold guesses must stay open, to miss at most `loss` of these texts that belong above
// it. A `side` of -1 mirrors that.
double edge(double threshold, double side, std::span<const Scores> texts, double loss) {
  std::vector<double> wrong;
  for (const auto [guessed, full] : texts) {
    if (side * full > side * threshold && side * guessed <= side * threshold) wrong.push_back(side * guessed);
  }
  std::ranges::sort(wrong);
  const auto allowed = static_cast<size_t>(loss * texts.size());
  return allowed < wrong.size() ? side * wrong[allowed] : threshold;
}

}  // namespace

std::vector<double> Cascade::with_guesses(std::vector<double> logits) const {
  const std::vector<double> cheap = cheap_logits(*this, logits);
  for (size_t i = 0; i < costly.size(); ++i) logits[costly[i]] = guesses[i](cheap);
  return logits;
}

double cascaded(const Combine& combine, const Cascade& cascade, const std::vector<double>& logits,
                size_t words) {
  const double guessed = combine(cascade.with_guesses(logits), words);
  return cascade.is_open(guessed) ? combine(logits, words) : guessed;
}

void check_cascade(const FusionOptions& options, const std::vector<std::string>& names) {
  const auto& [members, loss, loosest, strictest] = options.cascade;
  for (const std::string& member : members) require_known("in the cascade, the member", member, names);
  require_option(std::set(members.begin(), members.end()).size() < names.size(), "options.cascade.members",
                 "fewer than all");
  require_option(members.empty() || options.select.by == "none", "options.cascade",
                 "left out where members are selected");
  require_option(loss >= 0 && loss < 1, "options.cascade.loss", "from 0 to below 1");
  require_option(strictest >= 0 && strictest <= loosest && loosest < 1, "options.cascade.strictest_fpr",
                 "from 0 to loosest_fpr, which is below 1");
}

Cascade fit_cascade(const Votes& votes, const FusionFit& fit, const FusionOptions& options,
                    const std::vector<std::string>& names) {
  Cascade cascade;
  for (size_t member = 0; member < names.size(); ++member) {
    if (std::ranges::count(options.cascade.members, names[member]) > 0) cascade.costly.push_back(member);
  }
  if (cascade.costly.empty()) return cascade;
  learn::Rows cheap;
  for (const Vote& vote : votes) cheap.push_back(cheap_logits(cascade, vote.logits));
  for (const size_t member : cascade.costly) {
    std::vector<double> logits;
    for (const Vote& vote : votes) logits.push_back(vote.logits[member]);
    cascade.guesses.push_back(learn::fit_least_squares(cheap, logits));
  }

  const Combine combine = combination(fit, options);
  std::vector<Scores> humans;
  std::vector<Scores> machines;
  for (const Vote& vote : votes) {
    (vote.machine ? machines : humans)
        .push_back(
            {combine(cascade.with_guesses(vote.logits), vote.words), combine(vote.logits, vote.words)});
  }
  corpus::require_both_classes(humans.size(), machines.size(), "the data left to fit the cascade");
  const double strictest = threshold_at(options.cascade.strictest_fpr, humans);
  cascade.open_from =
      edge(threshold_at(options.cascade.loosest_fpr, humans), 1, machines, options.cascade.loss);
  // No person's text may pass the strictest threshold for want of a member.
  cascade.open_to =
      std::max(edge(strictest, -1, machines, options.cascade.loss), edge(strictest, -1, humans, 0));
  for (const auto* texts : {&humans, &machines}) {
    for (const Scores text : *texts)
      cascade.open_share += cascade.is_open(text.guessed) ? 1.0 / votes.size() : 0;
  }
  return cascade;
}

}  // namespace detect::fusion
