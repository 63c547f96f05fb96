#include <algorithm>
#include <array>
#include <format>

#include "detect/base/error.hpp"
#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/base/progress.hpp"
#include "detect/stats/calibration.hpp"
#include "detect/stats/metrics.hpp"
#include "detect/store/model_files.hpp"
#include "detect/store/safetensors.hpp"
#include "detectors/encoder.hpp"
#include "detectors/splices.hpp"

namespace detect::detectors {
namespace {

struct Evaluation {
  size_t step = 0;
  double loss = 0;  // The training loss since the evaluation before.
  double auroc = 0;
  double validation_loss = 0;
};
DETECT_JSON_FIELDS(Evaluation, step, loss, auroc, validation_loss)

// What a checkpoint must hold beside the tensors.
struct State {
  std::string run;
  size_t step = 0;
  double loss_sum = 0;
  std::vector<Evaluation> history;
  int plateaus = 0;

  // The last of equals, which has trained longest.
  size_t best() const {
    return history.rend() -
           std::ranges::max_element(history.rbegin(), history.rend(), {}, &Evaluation::auroc) - 1;
  }
  size_t evaluations_without_gain() const {
    return history.empty() ? 0
                           : history.end() - std::ranges::max_element(history, {}, &Evaluation::auroc) - 1;
  }
};
DETECT_JSON_FIELDS(State, run, step, loss_sum, history, plateaus)

// Batches of like length, in random order: attention pads to a batch's longest.
std::vector<std::vector<corpus::Sample>> make_batches(std::vector<corpus::Sample> samples, size_t size,
                                                      Random random) {
  constexpr size_t kSortedTogether = 32;
  std::vector<std::vector<corpus::Sample>> batches;
  const auto at = [&](size_t i) { return samples.begin() + std::min(i, samples.size()); };
  for (size_t first = 0; first < samples.size(); first += size) {
    if (batches.size() % kSortedTogether == 0) {
      // By words, since length in letters or tokens would sort the classes apart.
      std::ranges::stable_sort(at(first), at(first + size * kSortedTogether), {},
                               [](const auto& sample) { return sample.passage.words; });
    }
    batches.emplace_back(at(first), at(first + size));
  }
  random.shuffle(batches);
  return batches;
}

class FineTuning {
 public:
  FineTuning(EncoderOptions options, const Training& training)
      : options_(std::move(options)),
        training_(training),
        base_(store::fetch_model(store::Hub::from_environment(), options_.base, options_.revision)),
        tokenizer_(base_),
        trainer_(nn::load_trainer(
            base_, training.runtime, warm_up_tokens(tokenizer_),
            {options_.labels, options_.frozen_layers, options_.dropout, options_.weight_decay, training.seed,
             options_.per_token, options_.linear_head, options_.ranking_weight, training.team})),
        state_{training.run} {}

  Json run() {
    resume();
    if (!training_.team.agrees_on(hash64(state_.run, state_.step)))
      throw UsageError(
          "the processes differ in their config, data or checkpoint; give each the same, with --out in a "
          "shared folder");
    auto batches = epoch(0);
    const size_t per_epoch = batches.size();
    const size_t total = per_epoch * options_.epochs;
    const size_t evaluate_every = options_.evaluate_every > 0 ? options_.evaluate_every : per_epoch;
    Progress progress("training", "steps", total - state_.step);
    for (size_t loaded = 0; state_.step < total && state_.evaluations_without_gain() < options_.patience;) {
      if (state_.step / per_epoch != loaded) batches = epoch(loaded = state_.step / per_epoch);
      step(batches[state_.step % per_epoch], total);
      const bool evaluates = state_.step % evaluate_every == 0 || state_.step == total;
      if (evaluates) evaluate(total);
      if (training_.team.leads() && state_.step < total &&
          (evaluates || state_.step % options_.checkpoint_every == 0))
        trainer_->save_checkpoint(latest_, Json(state_).dump());
      progress.advance();
    }
    if (state_.step < total)
      log::info(std::format("stopped early: no better AUROC in {} evaluations", options_.patience));
    if (!training_.team.leads()) return {};
    if (state_.history[state_.best()].step != state_.step) trainer_->load_checkpoint(best_);
    trainer_->save(training_.folder, options_.quantize);
    write_file(training_.folder / "tokenizer.json", text::tokenizer_json(base_));
    return {{"base_checksum", store::file_checksum(base_ / store::weight_files(base_)[0])},
            {"kept_step", state_.history[state_.best()].step},
            {"history", state_.history}};
  }

 private:
  EncoderReader reader() const { return {tokenizer_, *trainer_, options_}; }

  std::vector<std::vector<corpus::Sample>> epoch(size_t number) const {
    return make_batches(training_.sampler.epoch(training_.data.train, number), options_.batch_size,
                        Random(training_.seed, ~number));
  }

  void resume() {
    if (!fs::exists(latest_)) return;
    const State saved = Json::parse(store::TensorFile(latest_).metadata("note"));
    if (saved.run != state_.run) {
      throw UsageError(std::format(
          "{} is from a run with another config or other data; repeat that run, or delete the folder",
          training_.checkpoints.parent_path().string()));
    }
    state_ = saved;
    trainer_->load_checkpoint(latest_);
    log::info(std::format("resuming after step {}", state_.step));
  }

  // One window of the parts joined. Its labels are added to `machine`.
  nn::Sequence draw_window(std::span<const corpus::Sample> parts, Random& random,
                           std::vector<float>& machine) const {
    std::string joined;
    std::map<size_t, float> labels;  // By where each part ends.
    for (const corpus::Sample& part : parts) {
      joined += std::format("{}{}", joined.empty() ? "" : " ", part.passage.text);
      labels[&part == &parts.back() ? SIZE_MAX : joined.size()] = part.example->target;
    }
    const auto tokens = tokenizer_.encode(joined);
    const auto windows = reader().windows(tokens);
    const auto window = windows[random.below(windows.size())];
    nn::Sequence ids = tokenizer_.frame(window);
    for (size_t i = 0; i < (options_.per_token ? ids.size() : 1); ++i) {
      // The frame's marks take their neighbours' labels.
      const size_t nearest = std::min(i - std::min(i, tokenizer_.opening_size()), window.size() - 1);
      machine.push_back(labels.upper_bound(window.empty() ? 0 : window[nearest].bytes.begin)->second);
    }
    return ids;
  }

  void step(std::span<const corpus::Sample> batch, size_t total) {
    Random random(training_.seed + 1, state_.step);
    std::vector<nn::Sequence> sequences;
    std::vector<float> machine;
    for (const corpus::Sample& sample : batch) {
      const bool splices = options_.splice_share > 0 && random.uniform() < options_.splice_share;
      sequences.push_back(
          draw_window(splices ? splicer_.splice(sample, random) : std::vector{sample}, random, machine));
    }
    const double warmup = std::floor(options_.warmup_share * total);
    const double decayed = options_.schedule == "linear" ? (total - state_.step) / (total - warmup)
                                                         : std::pow(options_.plateau_factor, state_.plateaus);
    const double share = state_.step < warmup ? (state_.step + 1) / warmup : decayed;
    state_.loss_sum += trainer_->step(state_.step++, sequences, machine, share * options_.learning_rate);
    if (!std::isfinite(state_.loss_sum))
      throw Error(std::format("training diverged at step {}; lower options.learning_rate", state_.step));
  }

  void evaluate(size_t total) {
    std::vector<corpus::Sample> samples;
    std::array<size_t, 2> counts{};
    for (const corpus::Example& example : training_.data.validation) {
      if (++counts[example.machine ? 1 : 0] > options_.evaluation_texts / 2) continue;
      samples.push_back({example.prose.between(0, example.prose.words()), &example});
    }
    auto [next, end] = training_.team.share_of(samples.size());
    std::vector<float> scores(samples.size());
    for (const Score& score : reader().scores(passages_of(std::span(samples).subspan(next, end - next))))
      scores[next++] = score.value;
    training_.team.sum(scores);
    std::vector<stats::Scored> scored;
    scored.reserve(samples.size());
    for (size_t i = 0; i < samples.size(); ++i) scored.push_back({scores[i], samples[i].example->machine});
    double loss = 0;
    for (const auto [score, machine] : scored)
      loss -= std::log(stats::sigmoid(machine ? score : -score)) / scored.size();
    const size_t steps = state_.step - (state_.history.empty() ? 0 : state_.history.back().step);
    const auto& now = state_.history.emplace_back(state_.step, std::exchange(state_.loss_sum, 0) / steps,
                                                  stats::Roc(scored).area(), loss);
    if (const size_t idle = state_.evaluations_without_gain();
        idle > 0 && idle % options_.plateau_patience == 0)
      ++state_.plateaus;
    log::info(std::format("step {} of {}: training loss {:.4f}, validation AUROC {:.4f}", now.step, total,
                          now.loss, now.auroc));
    if (training_.team.leads() && state_.step < total && state_.best() + 1 == state_.history.size())
      trainer_->save_checkpoint(best_, "");
  }

  EncoderOptions options_;
  const Training& training_;
  fs::path base_;
  text::Tokenizer tokenizer_;
  std::unique_ptr<nn::Trainer> trainer_;
  State state_;
  Splicer splicer_{
      std::span(training_.data.train).first(options_.splice_share > 0 ? training_.data.train.size() : 0)};
  fs::path latest_ = training_.checkpoints / "latest.safetensors";
  fs::path best_ = training_.checkpoints / "best.safetensors";
};

}  // namespace

Json fit_encoder(const Json& given, const Training& training) { return FineTuning(given, training).run(); }

}  // namespace detect::detectors
