// Statistics of one pass of a language model: one as it is, or several combined by logistic regression.
#include "detect/base/options.hpp"
#include "detect/base/progress.hpp"
#include "detectors/base_model.hpp"
#include "detectors/methods.hpp"
#include "detectors/one_pass.hpp"

namespace detect::detectors {
namespace {

struct CurvatureOptions {
  std::string base = "openai-community/gpt2";
  std::string revision = "main";
  std::string observer;  // A second model, under whose chances the expectations are taken.
  std::string observer_revision = "main";
  size_t max_tokens = 512;
  std::vector<std::string> statistics{"fast_detectgpt"};
  double ridge = 0;
  std::vector<size_t> layers;  // Their mean states are features too.
  double layer_ridge = 1;

  bool is_fitted() const { return statistics.size() > 1 || !layers.empty(); }
};
DETECT_JSON_FIELDS(CurvatureOptions, base, revision, observer, observer_revision, max_tokens, statistics,
                   ridge, layers, layer_ridge)

OnePass load_pass(const CurvatureOptions& options, const Json& fitted, const nn::Runtime& runtime) {
  return {fitted.at("base").get<BaseModel>().fetch(), options.max_tokens, runtime,
          options.observer.empty() ? fs::path() : fitted.at("observer").get<BaseModel>().fetch()};
}

class Curvature final : public PassageDetector {
 public:
  Curvature(const store::Bundle& bundle, const nn::Runtime& runtime)
      : options_(bundle.manifest().at("options")),
        pass_(load_pass(options_, bundle.manifest().at("fitted"), runtime)),
        combination_(bundle.manifest()["fitted"].at("combination")) {
    if (combination_.weights.size() < options_.statistics.size()) {
      throw Error(bundle.folder().string() + " is damaged: its weights do not fit its statistics");
    }
  }

 private:
  std::vector<double> score_passages(std::span<const text::Passage> passages) const override {
    std::vector<double> scores;
    for (const auto& row : pass_.measure(passages, options_.statistics, options_.layers))
      scores.push_back(row.size() == combination_.weights.size() ? combination_(row) : NAN);
    return scores;
  }

  CurvatureOptions options_;
  OnePass pass_;
  learn::LinearModel combination_;
};

learn::LinearModel fit_combination(const OnePass& pass, const CurvatureOptions& options,
                                   std::span<const corpus::Sample> samples) {
  learn::Rows rows;
  std::vector<bool> machine;
  in_chunks(samples, 256, "language model", [&](std::span<const corpus::Sample> some) {
    const auto found = pass.measure(passages_of(some), options.statistics, options.layers);
    for (size_t i = 0; i < found.size(); ++i) {
      if (std::isnan(found[i][0])) continue;
      rows.push_back(found[i]);
      machine.push_back(some[i].example->machine);
    }
  });
  if (rows.empty()) throw Error("every training text is a single token, which a language model cannot judge");
  std::vector ridges(options.statistics.size(), options.ridge);
  ridges.resize(rows[0].size(), options.layer_ridge);
  return learn::fit_logistic(rows, machine, ridges);
}

Json complete(const Json& given) {
  auto options = parse_options<CurvatureOptions>(given, "options");
  require_option(options.max_tokens >= 8, "options.max_tokens", "at least 8");
  require_option(options.ridge >= 0, "options.ridge", "0 or more");
  require_option(options.layer_ridge > 0, "options.layer_ridge", "above 0");
  require_option(std::ranges::count(options.layers, 0) == 0, "options.layers", "counted from 1");
  require_option(!options.statistics.empty(), "options.statistics", "a list of at least one name");
  for (const std::string& name : options.statistics) find_statistic(name);
  require_option(!options.observer.empty() || std::ranges::count(options.statistics, "binoculars") == 0,
                 "options.observer", "given for binoculars, which compares two models");
  return options;
}

Json fit(const Json& given, const Training& training) {
  const CurvatureOptions options = given;
  Json fitted{{"base", BaseModel::pin(options.base, options.revision)}};
  if (!options.observer.empty())
    fitted["observer"] = BaseModel::pin(options.observer, options.observer_revision);
  fitted["combination"] = !options.is_fitted()
                              ? learn::LinearModel{{1}}
                              : fit_combination(load_pass(options, fitted, training.runtime), options,
                                                training.sampler.epoch(training.data.train, 0));
  return fitted;
}

Cost cost(const Json& given) {
  const CurvatureOptions options = given;
  return {
      .scoring_operations =
          operations_per_word(options.base, options.revision) +
          (options.observer.empty() ? 0 : operations_per_word(options.observer, options.observer_revision)),
      .training_passes = options.is_fitted() ? 1.0 : 0.0};
}

// A kind that is curvature with its statistics chosen.
Kind named(const std::string& name, const std::vector<std::string>& statistics) {
  const auto with_statistics = [=](Json given) {
    require_option(given.value("statistics", Json(statistics)) == Json(statistics), "options.statistics",
                   R"(left out, unless the kind is "curvature")");
    given["statistics"] = statistics;
    return complete(given);
  };
  return {name, with_statistics, fit, load_as<Curvature>, cost};
}

}  // namespace

std::vector<Kind> curvature_kinds() {
  std::vector<Kind> kinds{{"curvature", complete, fit, load_as<Curvature>, cost},
                          named("gltr", {"gltr_10", "gltr_100", "gltr_1000"})};
  for (const OnePassStatistic& statistic : one_pass_statistics())
    kinds.push_back(named(statistic.name, {statistic.name}));
  return kinds;
}

}  // namespace detect::detectors
