// Statistics of one pass of a language model: one as it is, or several combined by logistic regression.
#include <algorithm>
#include <format>

#include "detect/base/options.hpp"
#include "detect/base/parallel.hpp"
#include "detect/base/progress.hpp"
#include "detect/learn/logistic.hpp"
#include "detect/nn/language_model.hpp"
#include "detect/store/hub.hpp"
#include "detectors/methods.hpp"
#include "detectors/one_pass.hpp"
#include "detectors/windows.hpp"

namespace detect::detectors {
namespace {

struct CurvatureOptions {
  std::string base = "openai-community/gpt2";
  std::string revision = "main";
  size_t max_tokens = 512;
  std::vector<std::string> statistics{"fast_detectgpt"};
};
DETECT_JSON_FIELDS(CurvatureOptions, base, revision, max_tokens, statistics)

// The language model is used unchanged, so the bundle names it and does not copy it.
struct BaseModel {
  std::string model;
  std::string revision;
  std::map<std::string, std::string> checksums;

  fs::path fetch() const {
    fs::path folder = store::Hub::from_environment().fetch(model, revision, kModelFiles);
    for (const auto& [file, checksum] : checksums) {
      if (store::file_checksum(folder / file) == checksum) continue;
      throw store::DownloadError(
          std::format("{} is cut off, damaged or not the file that the bundle was fitted with; delete it to "
                      "fetch it again",
                      (folder / file).string()));
    }
    return folder;
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BaseModel, model, revision, checksums)

class OnePass {
 public:
  OnePass(CurvatureOptions options, const fs::path& folder, const nn::Runtime& runtime)
      : options_(std::move(options)),
        tokenizer_(folder / "tokenizer.json"),
        model_(nn::load_language_model(folder, runtime, warm_up_tokens(tokenizer_))) {}

  // NaN for a passage of one token, which has nothing before it to be judged by.
  learn::Rows statistics(std::span<const text::Passage> passages) const {
    const size_t size = std::min(options_.max_tokens, model_->max_tokens()) - tokenizer_.frame_size();
    std::vector<std::vector<text::Token>> tokens(passages.size());
    parallel_for(passages.size(), [&](size_t i) { tokens[i] = tokenizer_.encode(passages[i].text); });
    std::vector<nn::Sequence> sequences;
    std::vector<size_t> owners;
    for (size_t i = 0; i < passages.size(); ++i) {
      for (const auto window : cut_windows(tokens[i], size, 1)) sequences.push_back(tokenizer_.frame(window));
      owners.resize(sequences.size(), i);
    }
    std::vector<std::vector<nn::TokenStatistics>> judged(passages.size());
    const auto windows = model_->statistics(sequences);
    for (size_t i = 0; i < windows.size(); ++i)
      std::ranges::copy(windows[i], std::back_inserter(judged[owners[i]]));
    learn::Rows rows(passages.size());
    for (const std::string& name : options_.statistics) {
      for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(find_statistic(name).of(judged[i]));
    }
    return rows;
  }

 private:
  CurvatureOptions options_;
  text::Tokenizer tokenizer_;
  std::unique_ptr<nn::LanguageModel> model_;
};

class Curvature final : public PassageDetector {
 public:
  Curvature(const store::Bundle& bundle, const nn::Runtime& runtime)
      : pass_(bundle.manifest().at("options"),
              bundle.manifest().at("fitted").at("base").get<BaseModel>().fetch(), runtime),
        combination_(bundle.manifest()["fitted"].at("combination")) {
    if (combination_.weights.size() != bundle.manifest()["options"].at("statistics").size()) {
      throw Error(bundle.folder().string() + " is damaged: its weights do not fit its statistics");
    }
  }

 private:
  std::vector<double> score_passages(std::span<const text::Passage> passages) const override {
    std::vector<double> scores;
    for (const auto& row : pass_.statistics(passages)) scores.push_back(combination_(row));
    return scores;
  }

  OnePass pass_;
  learn::LinearModel combination_;
};

learn::LinearModel fit_combination(const OnePass& pass, std::span<const corpus::Sample> samples) {
  constexpr size_t kAtOnce = 64;
  learn::Rows rows;
  std::vector<bool> machine;
  Progress progress("language model", "texts", samples.size());
  for (size_t first = 0; first < samples.size(); first += kAtOnce) {
    const auto found =
        pass.statistics(passages_of(samples.subspan(first, std::min(kAtOnce, samples.size() - first))));
    for (size_t i = 0; i < found.size(); ++i) {
      if (std::isnan(found[i][0])) continue;
      rows.push_back(found[i]);
      machine.push_back(samples[first + i].example->machine);
    }
    progress.advance(found.size());
  }
  if (rows.empty()) throw Error("every training text is a single token, which a language model cannot judge");
  return learn::fit_logistic(rows, machine);
}

Json complete(const Json& given) {
  auto options = parse_options<CurvatureOptions>(given, "options");
  require_option(options.max_tokens >= 8, "options.max_tokens", "at least 8");
  require_option(!options.statistics.empty(), "options.statistics", "a list of at least one name");
  for (const std::string& name : options.statistics) find_statistic(name);
  return options;
}

Json fit(const Json& given, const Training& training) {
  const CurvatureOptions options = given;
  BaseModel base{options.base, options.revision};
  const fs::path folder = base.fetch();
  if (fs::is_directory(options.base)) {
    base.model = fs::canonical(folder);
  } else {
    base.revision = folder.filename();
  }
  for (const std::string& file : kModelFiles) base.checksums[file] = store::file_checksum(folder / file);
  learn::LinearModel combination{{1}};
  if (options.statistics.size() > 1) {
    combination = fit_combination(OnePass(options, folder, training.runtime),
                                  training.sampler.epoch(training.data.train, 0));
  }
  return {{"base", base}, {"combination", combination}};
}

}  // namespace

Kind curvature_kind() { return {"curvature", complete, fit, load_as<Curvature>}; }

}  // namespace detect::detectors
