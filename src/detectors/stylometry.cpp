// A random forest on features of style.
#include "detect/base/options.hpp"
#include "detect/base/parallel.hpp"
#include "detect/learn/forest.hpp"
#include "detectors/methods.hpp"
#include "detectors/style_features.hpp"

namespace detect::detectors {
namespace {

constexpr std::string_view kFile = "stylometry.safetensors";

struct StylometryOptions {
  std::vector<std::string> features{"type_token_ratio", "burstiness", "perplexity", "stopword_divergence"};
  learn::ForestOptions forest;
  uint32_t min_count = 2;
  std::string parser;  // A parser's bundle; by default the shipped one.

  bool parses() const { return std::ranges::count(features, "syntactic_depth") > 0; }
};
DETECT_JSON_FIELDS(StylometryOptions, features, forest, min_count, parser)

std::unique_ptr<learn::Parser> load_parser(const StylometryOptions& options, const fs::path& folder) {
  return options.parses() ? std::make_unique<learn::Parser>(folder / learn::Parser::kFile) : nullptr;
}

std::vector<double> measure(std::string_view passage, const StylometryOptions& options,
                            const StyleReference& reference, const learn::Parser* parser) {
  const StyleText text(passage, parser);
  std::vector<double> row;
  row.reserve(options.features.size());
  for (const std::string& name : options.features)
    row.push_back(find_style_feature(name).of(text, reference));
  return row;
}

class Stylometry final : public PassageDetector {
 public:
  Stylometry(const store::Bundle& bundle, const nn::Runtime& /*unused*/)
      : Stylometry(bundle.manifest().at("options"), store::TensorFile(bundle.folder() / kFile)) {}

 private:
  Stylometry(StylometryOptions options, const store::TensorFile& file)
      : options_(std::move(options)),
        reference_(file),
        forest_(file, options_.features.size()),
        parser_(load_parser(options_, file.path().parent_path())) {}

  // The votes' log-odds, with half a tree more on each side so that they stay finite.
  std::vector<double> score_passages(std::span<const text::Passage> passages) const override {
    learn::Rows rows(passages.size());
    parallel_for(rows.size(),
                 [&](size_t i) { rows[i] = measure(passages[i].text, options_, reference_, parser_.get()); });
    std::vector<double> scores;
    for (const double share : forest_.probabilities(rows)) {
      const double votes = forest_.trees() * share;
      scores.push_back(std::log((votes + 0.5) / (forest_.trees() - votes + 0.5)));
    }
    return scores;
  }

  StylometryOptions options_;
  StyleReference reference_;
  learn::Forest forest_;
  std::unique_ptr<learn::Parser> parser_;
};

Json complete(const Json& given) {
  auto options = parse_options<StylometryOptions>(given, "options");
  require_option(!options.features.empty(), "options.features", "a list of at least one name");
  for (const std::string& name : options.features) find_style_feature(name);
  require_option(options.forest.trees > 0, "options.forest.trees", "at least 1");
  require_option(options.forest.min_leaf > 0, "options.forest.min_leaf", "at least 1");
  require_option(options.forest.max_depth <= 1000, "options.forest.max_depth", "at most 1000");
  return options;
}

// A text is measured against a reference made without its group, or the forest would learn that human
// texts are the ones that the reference has seen.
Json fit(const Json& given, const Training& training) {
  constexpr size_t kFolds = 10;
  const StylometryOptions options = given;
  if (options.parses()) {  // Copied, so that the forest keeps the parser that it was fitted with.
    const store::Bundle source(options.parser.empty() ? store::shipped_models() / "parser"
                                                      : fs::path(options.parser));
    write_file(training.folder / learn::Parser::kFile, read_file(source.folder() / learn::Parser::kFile));
  }
  const auto parser = load_parser(options, training.folder);
  const auto& examples = training.data.train;
  std::vector<std::optional<StyleText>> humans(examples.size());
  parallel_for(examples.size(), [&](size_t i) {
    if (!examples[i].machine) humans[i].emplace(examples[i].prose.text());
  });
  const auto reference_without = [&](size_t fold) {
    std::vector<const StyleText*> texts;
    for (size_t i = 0; i < examples.size(); ++i) {
      if (humans[i] && examples[i].group % kFolds != fold) texts.push_back(&*humans[i]);
    }
    return StyleReference(texts, options.min_count);
  };

  const auto samples = training.sampler.epoch(examples, 0);
  learn::Rows rows(samples.size());
  parallel_for(kFolds, [&](size_t fold) {
    const StyleReference reference = reference_without(fold);
    for (size_t i = 0; i < samples.size(); ++i) {
      if (samples[i].example->group % kFolds == fold)
        rows[i] = measure(samples[i].passage.text, options, reference, parser.get());
    }
  });
  store::TensorWriter writer;
  reference_without(kFolds).save(writer);
  learn::Forest(rows, labels_of(samples), options.forest, training.seed).save(writer);
  writer.write(training.folder / kFile);
  return Json::object();
}

}  // namespace

Kind stylometry_kind() {
  return {"stylometry", complete, fit, load_as<Stylometry>,
          [](const Json&) { return Cost{.seconds = 4e-6}; }};
}

}  // namespace detect::detectors
