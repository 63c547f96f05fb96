#include "detect/experiment/experiment.hpp"

#include <format>
#include <set>

#include "detect/base/error.hpp"
#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/experiment/model.hpp"
#include "detect/nn/runtime.hpp"
#include "detect/text/unicode.hpp"
#include "experiment/bench/fusions.hpp"
#include "experiment/bench/workshop.hpp"

namespace detect::experiment {
namespace {

void find_unmatched_filters(const Json& section, const TestSet& test, std::set<std::string>& unmatched) {
  for (const auto& [key, value] : section.items()) {
    if (key == "where" || key == "others_where") {
      if (test.select(value).empty()) unmatched.insert(value.dump());
    } else if (value.is_structured()) {
      find_unmatched_filters(value, test, unmatched);
    }
  }
}

// The first data set's bench gains another's texts and outcomes. What each fitted goes under its name.
void append(Bench& whole, Bench part, const std::string& set, const std::string& tag) {
  const bool first = whole.systems.empty();
  if (first) whole.systems = part.systems;
  for (size_t system = 0; system < whole.systems.size() && !tag.empty(); ++system) {
    for (size_t i = 0; i < whole.systems[system].runs.size(); ++i) {
      Run& run = whole.systems[system].runs[i];
      Run& added = part.systems[system].runs[i];
      if (first) {
        run.fitted = {{"separate_by", tag}};
      } else {
        for (const auto outcomes : {&Run::test, &Run::validation})
          std::ranges::copy(added.*outcomes, std::back_inserter(run.*outcomes));
      }
      run.fitted["sets"][set] = std::move(added.fitted);
    }
  }
}

std::string rough_time(double seconds) {
  if (std::isnan(seconds)) return "unknown";
  if (seconds == 0) return "cached";
  if (seconds < 90) return std::format("{:.0f} s", std::ceil(seconds));
  return seconds < 5400 ? std::format("{:.0f} min", seconds / 60) : std::format("{:.1f} h", seconds / 3600);
}

}  // namespace

size_t count_fitted_on(std::span<const corpus::Document> texts, std::vector<uint64_t> fitted,
                       std::span<const store::Bundle> bundles, bool allowed) {
  for (const store::Bundle& bundle : bundles) {
    for (const auto& some : {bundle.trained_on(), bundle.validated_on()})
      fitted.insert(fitted.end(), some.begin(), some.end());
  }
  std::ranges::sort(fitted);
  const auto tested = corpus::fingerprints(texts);
  const auto is_fitted = [&](uint64_t text) { return std::ranges::binary_search(fitted, text); };
  const size_t count = std::ranges::count_if(tested, is_fitted);
  if (count > 0 && !allowed) {
    throw Error(std::format(
        "{} of the {} test texts are among those that a model is fitted on, the first at {}; test on other "
        "texts, or give --allow-fitted to get a result that is marked",
        count, texts.size(), texts[std::ranges::find_if(tested, is_fitted) - tested.begin()].place));
  }
  return count;
}

struct Experiment::Parts {
  Json config;
  nn::Runtime runtime;
  fs::path cache;
  Design design = parse_design(config);
  std::vector<DetectorDesign> detectors = design.parse_detectors();
  std::vector<FusionDesign> fusions = design.parse_fusions();
  std::vector<Splits> sets = read_splits(design.data, runtime);
  size_t fitted_on = 0;

  Workshop workshop(const Splits& splits) const { return {splits, runtime, cache}; }

  void add_left_out_detectors() {
    for (const DetectorDesign& detector : std::exchange(detectors, {})) {
      require_option(detector.leave_out.empty() || sets.size() == 1, "data.separate_by",
                     R"(left out where a detector has "leave_out")");
      std::ranges::move(
          detector.leave_out.empty() ? std::vector{detector} : leaving_each_out(detector, sets[0].train),
          std::back_inserter(detectors));
    }
  }

  // A detector that is not trained with the experiment's seeds has one run, which stands for all.
  size_t runs_of(const DetectorDesign& detector) const {
    return detector.config && !detector.own_seed ? design.seeds.size() : 1;
  }

  // The steps that do not depend on each other.
  void for_each_step(
      const std::function<void(const Splits&, const DetectorDesign&, uint64_t seed)>& visit) const {
    for (const Splits& splits : sets) {
      for (const DetectorDesign& detector : detectors) {
        for (const uint64_t seed : std::span(design.seeds).first(runs_of(detector)))
          visit(splits, detector, seed);
      }
    }
  }

  // `fill` gives one data set's systems.
  Bench gather(const std::function<void(const Splits&, Bench&)>& fill) const {
    Bench whole{.rule = flag_rule(0.5)};
    for (const Splits& splits : sets) {
      for (const corpus::Document& document : splits.test)
        whole.test.add(document, text::find_words(document.text).size());
      for (const corpus::Document& document : splits.validation)
        whole.validation_machine.push_back(document.label() == corpus::Label::machine);
      Bench part;
      fill(splits, part);
      append(whole, std::move(part), splits.name, design.data.separate_by);
    }
    return whole;
  }

  void run_set(const Splits& splits, Bench& bench, const fs::path& bundles) const {
    for (const DetectorDesign& detector : detectors) {
      System system{detector.name, detector.title, detector.family, {}, detector.left_out};
      for (const uint64_t seed : std::span(design.seeds).first(runs_of(detector))) {
        log::info(step_name(splits, detector, seed));
        system.runs.push_back(workshop(splits).run(detector, seed));
      }
      system.runs.resize(design.seeds.size(), Run(system.runs[0]));
      bench.systems.push_back(std::move(system));
    }
    log::info("fusing and measuring");
    add_fusions(bench, fusions, &splits.validation);
    for (const std::string& name : design.save)
      workshop(splits).save(*std::ranges::find(fusions, name, &FusionDesign::name), bench.named(name).runs[0],
                            bundles / (splits.name.empty() ? name : name + "-" + splits.name));
  }

  std::string step_name(const Splits& splits, const DetectorDesign& detector, uint64_t seed) const {
    return detector.name + (splits.name.empty() ? "" : " on " + splits.name) +
           (runs_of(detector) > 1 ? std::format(", seed {}", seed) : "");
  }

  Results results(const Bench& bench) const {
    Results found{design.title,
                  design.note,
                  fitted_on,
                  make_tables(bench, design.tables, TestSet::usual_tags()),
                  make_figures(bench, design.figures),
                  design.submit};
    if (!design.claims.empty())
      found.tables.insert(found.tables.end() - 1, judge_claims(bench, design.claims));
    for (const std::string& name : design.submit) bench.find_one(name);
    return found;
  }

  // Makes every table from outcomes that are all missing.
  void rehearse() const {
    const Bench bench = gather([&](const Splits& splits, Bench& part) {
      const Run unscored{Outcomes(splits.test.size(), {.missing = true}),
                         Outcomes(splits.validation.size(), {.missing = true})};
      for (const DetectorDesign& detector : detectors)
        part.systems.push_back(
            {detector.name, detector.title, detector.family, {unscored}, detector.left_out});
      add_fusions(part, fusions, nullptr);
    });
    results(bench);
    std::set<std::string> unmatched;
    for (const Json* part : {&design.tables, &design.claims})
      find_unmatched_filters(*part, bench.test, unmatched);
    for (const std::string& filter : unmatched)
      log::warn(std::format("no test text matches {}, so its figures will be n/a", filter));
  }

  void check_texts(const Splits& splits, bool allow_fitted) {
    std::vector<store::Bundle> given;
    for (const DetectorDesign& detector : detectors) {
      if (!detector.model.empty()) given.push_back(open_bundle(detector.model));
      if (!detector.scores.empty()) workshop(splits).run(detector, 0);
    }
    const bool trains = std::ranges::any_of(
        detectors, [](const DetectorDesign& detector) { return detector.config.has_value(); });
    if (trains || std::ranges::any_of(fusions, &FusionDesign::is_fitted)) {
      const size_t machines =
          std::ranges::count(splits.validation, corpus::Label::machine, &corpus::Document::label);
      corpus::require_both_classes(splits.validation.size() - machines, machines, "the validation split");
    }
    std::vector<uint64_t> fitted = corpus::fingerprints(splits.validation);
    if (trains) std::ranges::copy(corpus::fingerprints(splits.train), std::back_inserter(fitted));
    fitted_on += count_fitted_on(splits.test, std::move(fitted), given, allow_fitted);
    if (const size_t seen = count_fitted_on(splits.validation, {}, given, true); seen > 0)
      log::warn(
          std::format("a given model was fitted on {} validation texts, so fusions and frozen thresholds "
                      "will trust it too much",
                      seen));
  }
};

Experiment::Experiment(const Json& config, const nn::Runtime& runtime, const fs::path& cache,
                       bool allow_fitted) {
  auto parts = std::make_unique<Parts>(config, runtime, cache);
  parts->add_left_out_detectors();
  parts->rehearse();
  for (const Splits& splits : parts->sets) parts->check_texts(splits, allow_fitted);
  parts_ = std::move(parts);
}

Experiment::~Experiment() = default;

std::vector<std::string> Experiment::inputs() const {
  std::vector<std::string> paths = parts_->design.data.paths;
  for (const DetectorDesign& detector : parts_->detectors) {
    if (!detector.scores.empty()) paths.push_back(detector.scores);
  }
  return paths;
}

const std::string& Experiment::title() const { return parts_->design.title; }

Table Experiment::plan() const {
  Table table{"plan",
              "Steps",
              "The times are rough, come from a short test of this machine, and leave out downloads.",
              "Step",
              {"Time"}};
  double total = 0;
  size_t test_texts = 0;
  for (const Splits& splits : parts_->sets) test_texts += splits.test.size();
  parts_->for_each_step([&](const Splits& splits, const DetectorDesign& detector, uint64_t seed) {
    for (const auto& [step, seconds] : parts_->workshop(splits).steps(detector, seed)) {
      table.rows.push_back(
          {step + ' ' + parts_->step_name(splits, detector, seed), {{.text = rough_time(seconds)}}});
      total += seconds;
    }
  });
  constexpr double kSecondsPerOutcome = 2e-4;  // Of its bootstraps in all the tables.
  const double reporting = kSecondsPerOutcome * test_texts * parts_->design.seeds.size() *
                           (parts_->detectors.size() + parts_->fusions.size());
  table.rows.push_back({"fuse, measure and report", {{.text = rough_time(reporting)}}});
  table.rows.push_back({"in all", {{.text = rough_time(total + reporting)}}});
  return table;
}

// They are dealt in turn, since neighbours cost about the same.
void Experiment::run_steps(corpus::Shard shard) const {
  size_t place = 0;
  parts_->for_each_step([&](const Splits& splits, const DetectorDesign& detector, uint64_t seed) {
    if (place++ % shard.count + 1 != shard.number) return;
    log::info(parts_->step_name(splits, detector, seed));
    parts_->workshop(splits).run(detector, seed);
  });
}

std::pair<Bench, Results> Experiment::run(const fs::path& bundles) const {
  for (const DetectorDesign& detector :
       parts_->detectors) {  // Looking up the cost finds a mistyped base model.
    if (detector.config) detectors::find_kind(detector.config->kind).cost(detector.config->options);
  }
  Bench bench =
      parts_->gather([&](const Splits& splits, Bench& part) { parts_->run_set(splits, part, bundles); });
  bench.usage = [this, known = std::make_shared<std::map<fs::path, Usage>>()](const fs::path& bundle) {
    if (!known->contains(bundle)) (*known)[bundle] = parts_->workshop(parts_->sets[0]).usage(bundle);
    return known->at(bundle);
  };
  Results results = parts_->results(bench);
  results.tables.insert(results.tables.begin(), composition(parts_->sets));
  results.record = {{"config", parts_->config}, {"seeds", parts_->design.seeds}};
  for (const Splits& splits : parts_->sets)
    (splits.name.empty() ? results.record["data_hashes"] : results.record["data_hashes"][splits.name]) =
        splits.hashes;
  results.record.update(describe_run(bench, parts_->runtime));
  return {std::move(bench), std::move(results)};
}

Json describe_run(const Bench& bench, const nn::Runtime& runtime) {
  Json record{{"versions", {{"detect", version()}, {"libtorch", nn::libtorch_version()}}},
              {"device", runtime.device},
              {"precision", runtime.precision},
              {"bootstrap_replicates", bench.replicates()}};
  for (const System& system : bench.systems) {
    for (const Run& run : system.runs) record["fitted"][system.name].push_back(run.fitted);
  }
  return record;
}

}  // namespace detect::experiment
