#include "detect/experiment/fuse.hpp"

#include <format>
#include <set>

#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/corpus/sampling.hpp"
#include "detect/experiment/model.hpp"
#include "detect/experiment/score_file.hpp"
#include "detect/fusion/weights.hpp"
#include "experiment/finishing.hpp"
#include "experiment/fusion_bundle.hpp"

namespace detect::experiment {
namespace {

struct Member {
  std::string name;
  std::optional<store::Bundle> bundle;
  std::optional<Model> model;
  std::optional<ScoreFile> scores;
};

std::vector<Member> open_members(const std::vector<std::string>& given) {
  std::vector<Member> members;
  std::set<std::string> names;
  for (const std::string& path : given) {
    Member& member = members.emplace_back();
    if (fs::exists(path) && !fs::is_directory(path)) {
      member.scores.emplace(path);
    } else {
      member.bundle.emplace(open_bundle(path));
    }
    const std::string name = member.bundle ? member.bundle->name() : fs::path(path).stem().string();
    member.name = name;
    for (int copy = 2; !names.insert(member.name).second; ++copy)
      member.name = std::format("{}-{}", name, copy);
  }
  return members;
}

struct Validation {
  std::vector<corpus::Document> documents;
  std::vector<uint64_t> fingerprints;
};

// The validation part of the config's data, drawn and cropped as in training.
Validation from_recipe(const Config& config) {
  Json given{{"validation_share", 1}};
  given.update(config.data);
  const corpus::DataOptions options = corpus::parse_data_options(given);
  corpus::Dataset data =
      corpus::split_examples(corpus::choose_examples(corpus::read_data(options.paths, options.columns),
                                                     options, config.preprocessing),
                             options, config.seed);
  Validation validation;
  for (auto& example : corpus::Sampler(options, config.preprocessing, config.seed)
                           .for_validation(std::move(data.validation))) {
    validation.documents.emplace_back(std::move(example.document)).text = example.prose.text();
    validation.fingerprints.push_back(example.fingerprint);
  }
  return validation;
}

// Whole documents, as a score file knows them.
Validation from_files(const Config& config) {
  const corpus::DataOptions options = corpus::parse_data_options(config.data);
  if (config.data.size() > 1 + config.data.count("use_split_tag") + config.data.count("columns")) {
    throw UsageError(
        R"(a score file is of whole documents, so "data" may hold only "paths", "columns" and "use_split_tag")");
  }
  Validation validation;
  size_t other_splits = 0;
  for (corpus::Document& document :
       corpus::read_data(options.paths, options.columns, {.needs_text = false})) {
    if (document.label() == corpus::Label::mixed) continue;
    // Nothing else tells what the model behind a score file was trained on.
    if (options.use_split_tag &&
        (document.split() == corpus::Split::train || document.split() == corpus::Split::test)) {
      ++other_splits;
      continue;
    }
    validation.fingerprints.push_back(corpus::fingerprint(document.text));
    validation.documents.push_back(std::move(document));
  }
  if (other_splits > 0)
    log::warn(std::format("left out {} texts whose split is train or test", other_splits));
  return validation;
}

// A member's scores on its own training texts would set the threshold too low.
Validation without_training_texts(Validation all, const std::vector<Member>& members) {
  std::vector<uint64_t> trained_on;
  for (const Member& member : members) {
    if (member.bundle) std::ranges::copy(member.bundle->trained_on(), std::back_inserter(trained_on));
  }
  std::ranges::sort(trained_on);
  Validation fresh;
  for (size_t i = 0; i < all.documents.size(); ++i) {
    if (std::ranges::binary_search(trained_on, all.fingerprints[i])) continue;
    fresh.documents.push_back(std::move(all.documents[i]));
    fresh.fingerprints.push_back(all.fingerprints[i]);
  }
  if (const size_t seen = all.documents.size() - fresh.documents.size(); seen > 0) {
    log::warn(
        std::format("left out {} of {} texts, which a member was trained on", seen, all.documents.size()));
  }
  return fresh;
}

// Leaves out the documents that some member did not score, and repeats, which would count as evidence twice.
fusion::Votes collect_votes(std::vector<Member>& members, Validation& validation,
                            const fusion::FusionOptions& options) {
  auto& documents = validation.documents;
  fusion::Votes all(documents.size());
  for (Member& member : members) {
    if (member.bundle) log::info(std::format("scoring {} texts with {}", documents.size(), member.name));
    if (member.scores) member.scores->calibrate(documents);
    const Outcomes outcomes =
        member.bundle ? outcomes_of(*member.model, documents) : member.scores->claim_all(documents);
    for (size_t i = 0; i < outcomes.size(); ++i) {
      if (!outcomes[i].ok()) continue;
      all[i].logits.push_back(outcomes[i].log_odds);
      all[i].words = outcomes[i].words.value_or(all[i].words);
    }
  }
  std::set<std::pair<uint64_t, std::vector<double>>> seen;
  std::vector<size_t> usable;
  for (size_t i = 0; i < documents.size(); ++i) {
    all[i].machine = documents[i].label() == corpus::Label::machine;
    all[i].slice = documents[i].tag(options.worst_of);
    if (all[i].logits.size() < members.size()) continue;
    if (documents[i].text.empty() || seen.emplace(validation.fingerprints[i], all[i].logits).second)
      usable.push_back(i);
  }
  if (usable.size() < documents.size())
    log::warn(std::format("left out {} of {} texts, as repeats or for lack of a member's score",
                          documents.size() - usable.size(), documents.size()));
  documents = fusion::pick(documents, usable);
  return fusion::pick(all, usable);
}

// Where the fusion would memorize its texts, half of the groups fit it, and only the rest are left
// afterwards.
fusion::FusionFit fit_on_chosen_texts(fusion::Votes& votes, std::vector<corpus::Document>& documents,
                                      const fusion::FusionOptions& options) {
  fusion::Votes chosen;
  std::vector<size_t> left;
  for (size_t i = 0; i < votes.size(); ++i) {
    const std::string group = documents[i].tag("group");
    const bool fits = corpus::matches(documents[i], options.where) &&
                      (!options.memorizes() || hash64(group.empty() ? documents[i].id : group) % 2 == 0);
    if (fits) chosen.push_back(votes[i]);
    if (!fits || !options.memorizes()) left.push_back(i);
  }
  votes = fusion::pick(votes, left);
  documents = fusion::pick(documents, left);
  return fusion::fit_fusion(std::move(chosen), options);
}

// What a manifest would hold of the calibration and the thresholds.
Json decisions_of(const fusion::FusionFit& fit, const fusion::Votes& votes,
                  std::span<const corpus::Document> documents, const Config& config) {
  const fusion::Combine combine = fusion::combination(fit, config.options);
  std::vector<stats::Observation> observations(votes.size());
  for (size_t i = 0; i < votes.size(); ++i) {
    const auto& [logits, machine, words, slice] = votes[i];
    observations[i] = {cascaded(combine, fit.cascade, fusion::pick(logits, fit.chosen), words), machine,
                       words, documents[i].tag(config.thresholds.domain_tag)};
  }
  Json decisions;
  fit_decisions(observations, config, decisions);
  return decisions;
}

Json summarize(const fusion::FusionFit& fit, const fusion::FusionOptions& options,
               const std::vector<Member>& members, Json decisions) {
  const auto by_name = [&](const std::vector<double>& weights) {
    Json named = Json::object();
    for (size_t i = 0; i < weights.size(); ++i) named[members[fit.chosen[i]].name] = weights[i];
    return named;
  };
  Json summary{{"weights", fit.learner.is_null() ? by_name(fit.weights) : Json()},
               {"objective", {{options.objective, fit.objective}}}};
  for (const auto& weights : fit.longer_weights) summary["longer_weights"].push_back(by_name(weights));
  if (options.method == "stacking" && fit.learner.is_null()) summary["intercept"] = fit.intercept;
  if (!fit.cascade.costly.empty()) summary["cascade"] = fit.cascade;
  for (Json& band : decisions["thresholds"]["bands"]) band.erase("human_scores");
  for (const char* key : {"calibration", "thresholds", "validation"}) summary[key] = decisions[key];
  return summary;
}

}  // namespace

Json fuse(FuseJob job, const nn::Runtime& runtime) {
  Config& config = job.config;
  require_option(config.kind.empty() || config.kind == "fusion", "kind", "fusion, for this command");
  config.kind = "fusion";
  const auto options = parse_options<fusion::FusionOptions>(config.options, "options");
  options.check(job.members.size());
  config.options = options;
  std::vector<Member> members = open_members(job.members);
  std::vector<NamedBundle> bundles;
  std::vector<std::string> names;
  for (const Member& member : members) {
    if (member.bundle) bundles.push_back({member.name, *member.bundle});
    names.push_back(member.name);
  }
  check_cascade(options, names);
  const bool all_bundles = bundles.size() == members.size();
  if (job.out && !all_bundles)
    throw UsageError("a score file cannot score new text, so --out needs members that are all bundles");
  if (all_bundles) config.preprocessing = shared_preprocessing(bundles, config.preprocessing);
  std::optional<store::BundleWriter> writer;
  if (job.out) writer.emplace(*job.out);
  for (const NamedBundle& member : bundles) {
    if (writer) writer->require_apart(member.bundle);
  }
  if (job.cache.empty() && writer) job.cache = writer->checkpoints();
  for (Member& member : members) {
    if (member.bundle)
      member.model.emplace(*member.bundle, runtime, detectors::Cache{job.cache}).skip_passages();
  }

  Validation validation =
      without_training_texts(all_bundles ? from_recipe(config) : from_files(config), members);
  fusion::Votes votes = collect_votes(members, validation, options);
  fusion::FusionFit fit = fit_on_chosen_texts(votes, validation.documents, options);
  fit.cascade = fit_cascade(votes, fit, options, names);
  if (!writer)
    return summarize(fit, options, members, decisions_of(fit, votes, validation.documents, config));
  for (const auto& [name, bundle] : fusion::pick(bundles, fit.chosen))
    writer->add_member(name, bundle, job.link);
  writer->add_fingerprints({}, validation.fingerprints);
  const Json manifest = write_fusion(*writer, config, fit, validation.documents, runtime, job.cache);
  log::info("wrote " + job.out->string());
  return summarize(fit, options, members, manifest);
}

}  // namespace detect::experiment
