#include <format>

#include "cli/streaming.hpp"
#include "detect/attacks/variant_file.hpp"
#include "detect/base/log.hpp"
#include "detect/base/options.hpp"

namespace detect::cli {
namespace {

struct Arguments : StreamArguments {
  std::string attack;
  size_t count = 1;
};

ExitCode perturb(const Arguments& arguments, const Shared& shared) {
  constexpr size_t kBytesAtOnce = 512 << 10;  // In all their variants.
  Json config{{"options", Json::object()}};
  for (const std::string& setting : shared.settings) apply_setting(config, setting);
  check_options(config, {{"options", Json::object()}}, "");
  require_json_lines(arguments.out);
  const uint64_t seed = shared.seed.value_or(0);
  StreamJob job(
      arguments, shared,
      {{"attack", arguments.attack}, {"k", arguments.count}, {"seed", seed}, {"options", config["options"]}});
  const auto attack = attacks::load_attack(arguments.attack, config["options"], shared.runtime);

  job.run("perturbing", kBytesAtOnce / arguments.count, [&](std::span<const corpus::Document> documents) {
    std::vector<std::string_view> texts;
    for (const corpus::Document& document : documents) {
      if (document.status == corpus::Status::ok) texts.push_back(document.text);
    }
    const auto all = attack->vary(texts, arguments.count, seed);
    auto next = all.begin();
    for (const corpus::Document& document : documents) {
      if (document.status != corpus::Status::ok) {
        job.count(false, true, document.place + ": " + document.reason);
        continue;
      }
      const attacks::Variants& variants = *next++;
      attacks::write_variants(job.stream(), document, variants, arguments.attack);
      job.count(true, variants.status == corpus::Status::perturbation_failed,
                document.place + ": " + variants.reason);
    }
  });
  const size_t failed = job.tally().failed;
  if (job.tally().written == 0 && failed > 0 && arguments.shard.empty())
    throw Error("no input could be read, so nothing was written");
  job.commit();
  if (failed > 0) log::warn(std::format("{} documents could not be read or perturbed", failed));
  return failed > 0 ? kSomeUnreadable : kDone;
}

}  // namespace

Command perturb_command(CLI::App& app) {
  auto arguments = std::make_shared<Arguments>();
  app.description("Write variants of each document, as JSON Lines");
  app.footer("Example: detect perturb --attack t5-mask -k 20 --out variants.jsonl essays/");
  app.add_option("--attack", arguments->attack,
                 "t5-mask, for DetectGPT; or alternative-spelling, article-deletion, case-swap, homoglyph, "
                 "misspelling, number-change, "
                 "paragraph-insertion, paraphrase, synonym, white-space or zero-width-space")
      ->required();
  app.add_option("-k", arguments->count, "Variants for each document; 1 by default")
      ->check(CLI::Range(size_t{1}, attacks::kMostVariants));
  app.add_option("--out,-o", arguments->out, "Write to this .jsonl file");
  arguments->declare(app);
  app.add_option("INPUT", arguments->inputs, "Texts, data sets, folders, or - for stdin")->required();
  return [arguments](const Shared& shared) { return perturb(*arguments, shared); };
}

}  // namespace detect::cli
