// A small network on the states of a language model that is not changed.
#include "detect/nn/probe.hpp"

#include <format>

#include "detect/base/hash.hpp"
#include "detect/base/options.hpp"
#include "detect/base/progress.hpp"
#include "detectors/base_model.hpp"
#include "detectors/methods.hpp"
#include "detectors/windows.hpp"

namespace detect::detectors {
namespace {

constexpr std::string_view kFile = "probe.safetensors";

struct ProbeOptions {
  std::string base = "HuggingFaceTB/SmolLM2-135M";
  std::string revision = "main";
  size_t max_tokens = 512;
  size_t layers = 18;
  size_t units = 256;
  size_t epochs = 3;
  size_t batch_size = 32;
  double learning_rate = 5e-3;
  double weight_decay = 0.3;
  double hard_share = 0;
  std::string start;  // A probe's bundle, whose head is trained further.
};
DETECT_JSON_FIELDS(ProbeOptions, base, revision, max_tokens, layers, units, epochs, batch_size, learning_rate,
                   weight_decay, hard_share, start)

struct Reader {
  Reader(const fs::path& folder, const ProbeOptions& options, const nn::Runtime& runtime)
      : tokenizer(folder),
        network(nn::load_probe(folder, runtime, warm_up_tokens(tokenizer), options.layers)),
        max_tokens(std::min(options.max_tokens, network->max_tokens())) {}

  text::Tokenizer tokenizer;
  std::unique_ptr<nn::Probe> network;
  size_t max_tokens;
};

class Probe final : public PassageDetector {
 public:
  Probe(const store::Bundle& bundle, const nn::Runtime& runtime)
      : reader_(bundle.manifest().at("fitted").at("base").get<BaseModel>().fetch(),
                bundle.manifest().at("options"), runtime) {
    reader_.network->load_head(bundle.folder() / kFile, bundle.manifest()["options"].at("units"));
  }

 private:
  // NaN for a passage of one token.
  std::vector<double> score_passages(std::span<const text::Passage> passages) const override {
    const auto [sequences, owners] = causal_windows(reader_.tokenizer, passages, reader_.max_tokens);
    const std::vector<double> sums = reader_.network->logit_sums(sequences);
    std::vector<double> scores(passages.size());
    std::vector<double> tokens(passages.size());
    for (size_t i = 0; i < sums.size(); ++i) {
      scores[owners[i]] += sums[i];
      tokens[owners[i]] += sequences[i].size() - 1;
    }
    std::ranges::transform(scores, tokens, scores.begin(), std::divides{});
    return scores;
  }

  Reader reader_;
};

// Reading takes nearly all the time, so the states go to a file, and an interrupted run goes on where that
// ends.
void write_states(const nn::Probe& network, std::span<const nn::Sequence> sequences, const fs::path& file) {
  constexpr size_t kTogether = 512;
  std::ofstream out(file, std::ios::binary | std::ios::app);
  const size_t there = fs::file_size(file);
  size_t kept = 0;
  for (; !sequences.empty() && kept + (sequences[0].size() - 1) * network.width() <= there;
       sequences = sequences.subspan(1))
    kept += (sequences[0].size() - 1) * network.width();
  fs::resize_file(file, kept);
  in_chunks(sequences, kTogether, "language model", [&](std::span<const nn::Sequence> some) {
    for (const std::string& states : network.states(some)) out << states;
    if (!out.flush()) throw Error(std::format("cannot write {}; is the disk full?", file.string()));
  });
}

Json fit(const Json& given, const Training& training) {
  constexpr size_t kMeasured = 128;
  const ProbeOptions options = given;
  const BaseModel base = BaseModel::pin(options.base, options.revision);
  const Reader reader(base.fetch(), options, training.runtime);
  const auto samples = training.sampler.epoch(training.data.train, 0);
  auto [all, owners] = causal_windows(reader.tokenizer, passages_of(samples), reader.max_tokens);
  std::vector<nn::Sequence> sequences;
  std::vector<float> machine;
  uint64_t key = hash64(Json{base, options.layers, options.start, training.runtime.precision}.dump());
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].size() < 2) continue;
    key = hash64({reinterpret_cast<const char*>(all[i].data()), all[i].size() * sizeof(int32_t)}, key);
    sequences.push_back(std::move(all[i]));
    machine.push_back(samples[owners[i]].example->target);
  }
  if (sequences.empty())
    throw Error("every training text is a single token, which a language model cannot judge");
  const fs::path start = options.start.empty() ? fs::path() : fs::path(options.start) / kFile;
  if (start.empty()) {
    reader.network->measure(std::span(sequences).first(std::min(kMeasured, sequences.size())));
  } else {
    reader.network->load_head(start, options.units);
  }
  const fs::path file = training.checkpoints / std::format("states-{:x}", key);
  write_states(*reader.network, sequences, file);

  const MappedFile mapped(file);
  std::string_view left = mapped.bytes();
  std::vector<nn::States> texts;
  for (const nn::Sequence& sequence : sequences)
    left.remove_prefix(
        texts.emplace_back(left.substr(0, (sequence.size() - 1) * reader.network->width())).size());
  reader.network->fit(texts, machine,
                      {options.units, options.epochs, options.batch_size, options.learning_rate,
                       options.weight_decay, options.hard_share, training.seed, start},
                      training.folder / kFile);
  return {{"base", base}};
}

Json complete(const Json& given) {
  auto options = parse_options<ProbeOptions>(given, "options");
  require_option(options.max_tokens >= 8, "options.max_tokens", "at least 8");
  require_option(options.layers > 0, "options.layers", "at least 1");
  require_option(options.units > 0 && options.units <= 16384, "options.units", "from 1 to 16384");
  require_option(options.epochs > 0, "options.epochs", "at least 1");
  require_option(options.batch_size > 0, "options.batch_size", "at least 1");
  require_option(options.learning_rate > 0, "options.learning_rate", "above 0");
  require_option(options.weight_decay >= 0, "options.weight_decay", "0 or more");
  require_option(options.hard_share >= 0 && options.hard_share <= 1, "options.hard_share", "from 0 to 1");
  require_option(options.start.empty() || fs::exists(fs::path(options.start) / kFile), "options.start",
                 "a probe's bundle");
  return options;
}

Cost cost(const Json& given) {
  const ProbeOptions options = given;
  return {.scoring_operations = operations_per_word(options.base, options.revision), .training_passes = 1};
}

}  // namespace

Kind probe_kind() { return {"probe", complete, fit, load_as<Probe>, cost}; }

}  // namespace detect::detectors
