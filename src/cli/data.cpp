#include <format>

#include "cli/commands.hpp"
#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/corpus/filters.hpp"
#include "detect/corpus/splitting.hpp"
#include "detect/experiment/audit.hpp"
#include "detect/experiment/config.hpp"
#include "detect/experiment/generation.hpp"

namespace detect::cli {
namespace {

struct Arguments {
  fs::path out;
  fs::path config;
  std::string format = "table";
  std::vector<std::string> hold_out;
  std::string server;
  std::string generator;
  std::vector<std::string> inputs;

  Json options(const Shared& shared, Json defaults = Json::object()) const {
    if (!config.empty()) defaults.update(experiment::read_config(config));
    for (const std::string& setting : shared.settings) apply_setting(defaults, setting);
    return defaults;
  }
};

void convert(const Arguments& arguments, const Shared& shared) {
  shared.refuse_settings();
  DocumentOutput output(arguments.out, arguments.inputs);
  corpus::read_strictly(
      arguments.inputs,
      [&](const corpus::Document& document) { corpus::write_document(output.stream(), document); },
      shared.reading(arguments.out));
  output.commit();
}

void clean(const Arguments& arguments, const Shared& shared) {
  constexpr size_t kAtOnce = 256;
  corpus::Filter filter(parse_options<corpus::FilterOptions>(arguments.options(shared), ""));
  DocumentOutput output(arguments.out, arguments.inputs);
  std::vector<corpus::Document> waiting;
  const auto flush = [&] {
    for (const corpus::Document& document : filter.keep(std::exchange(waiting, {})))
      corpus::write_document(output.stream(), document);
  };
  corpus::read_strictly(
      arguments.inputs,
      [&](corpus::Document&& document) {
        waiting.push_back(std::move(document));
        if (waiting.size() == kAtOnce) flush();
      },
      shared.reading(arguments.out));
  flush();
  output.commit();
  log::info(filter.summary());
}

void split(const Arguments& arguments, const Shared& shared) {
  auto options = corpus::parse_split_options(arguments.options(shared, {{"use_split_tag", false}}), "");
  options.seed = shared.seed.value_or(options.seed);
  for (const std::string& given : arguments.hold_out) {
    const size_t equals = given.find('=');
    if (equals == std::string::npos)
      throw UsageError(std::format("--hold-out {}: write TAG=VALUE, such as generator=gpt-4", given));
    options.hold_out[given.substr(0, equals)].push_back(given.substr(equals + 1));
  }
  std::error_code told_below;
  fs::create_directories(arguments.out, told_below);
  std::map<std::string, DocumentOutput> outputs;
  for (const std::string name : {"train", "validation", "test"}) {
    const fs::path file = arguments.out / (name + ".jsonl");
    if (fs::exists(file)) throw UsageError(file.string() + " exists; delete it, or choose another --out");
    outputs.try_emplace(name, file, arguments.inputs);
  }
  std::map<std::string, size_t> counts;
  for (const corpus::Document& document :
       corpus::assign_splits(corpus::read_all(arguments.inputs, shared.reading()), options)) {
    corpus::write_document(outputs.at(document.tag("split")).stream(), document);
    ++counts[document.tag("split")];
  }
  for (auto& [name, output] : outputs) {
    output.commit();
    if (counts[name] == 0)
      log::warn(std::format(
          "the {} split is empty; a group is never parted, so check the groups and the shares", name));
  }
  log::info(std::format("wrote {} train, {} validation and {} test texts to {}", counts["train"],
                        counts["validation"], counts["test"], arguments.out.string()));
}

void generate(const Arguments& arguments, const Shared& shared) {
  auto options = parse_options<experiment::GenerationOptions>(arguments.options(shared), "");
  options.seed = shared.seed.value_or(options.seed);
  if (!arguments.server.empty()) options.server = arguments.server;
  if (!arguments.generator.empty()) options.generator = arguments.generator;
  {
    const DocumentOutput checked(arguments.out, arguments.inputs);
  }
  corpus::Reading reading = shared.reading(arguments.out);
  reading.needs_text = false;
  if (const size_t lacking =
          experiment::generate(corpus::read_all(arguments.inputs, reading), options, arguments.out);
      lacking > 0)
    throw Error(std::format(
        "{} documents got no text of their length; the rest are in {}. Raise attempts, or change the prompt",
        lacking, arguments.out.string()));
}

void audit(const Arguments& arguments, const Shared& shared) {
  shared.refuse_settings();
  corpus::Reading reading = shared.reading();
  reading.names_give_splits = true;
  print_tables(experiment::audit(corpus::read_all(arguments.inputs, reading)), arguments.format);
}

}  // namespace

Command data_command(CLI::App& app) {
  auto arguments = std::make_shared<Arguments>();
  app.description("Convert, clean, split, audit or generate a data set");
  app.footer("Example: detect data split --hold-out generator=gpt-4 --out splits all.jsonl");
  app.require_subcommand(1);
  std::map<const CLI::App*, void (*)(const Arguments&, const Shared&)> actions;
  const auto add = [&](const std::string& name, auto action, const std::string& help,
                       const std::string& example) {
    CLI::App* command =
        app.add_subcommand(name, help)->footer("Example: detect data " + name + " " + example);
    command->add_option("INPUT", arguments->inputs, "Data sets, folders, hf:// addresses, or - for stdin")
        ->required();
    actions[command] = action;
    return command;
  };
  CLI::App* converting =
      add("convert", convert, "Write documents as JSON Lines", "--out raid.jsonl train.csv");
  CLI::App* cleaning = add("clean", clean, "Leave out short texts, lists, code, disclaimers and repeats",
                           "--set min_words=100 --out clean.jsonl all.jsonl");
  CLI::App* splitting = add("split", split, "Split by group into train, validation and test",
                            "--hold-out generator=gpt-4 --out splits all.jsonl");
  CLI::App* auditing =
      add("audit", audit, "Find overlaps between splits, imbalance, and shortcuts to the label", "splits");
  CLI::App* generating =
      add("generate", generate, "Have a server's model write a text of like length for each document",
          "--server http://localhost:11434 --generator llama3.1 --out llama.jsonl papers.jsonl");
  generating->add_option("--server", arguments->server,
                         "Ollama, or an OpenAI-compatible server; the prompts are sent there");
  generating->add_option("--generator", arguments->generator, "The name of the server's model");
  generating
      ->add_option("--out,-o", arguments->out, "This .jsonl file is added to, so the same command resumes")
      ->required();
  for (CLI::App* command : {converting, cleaning})
    command->add_option("--out,-o", arguments->out, "Write to this .jsonl file");
  for (CLI::App* command : {cleaning, splitting, generating})
    command->add_option("--config", arguments->config, "A JSON file of options; --set changes one");
  splitting->add_option("--out,-o", arguments->out, "The folder for the three files")->required();
  splitting
      ->add_option("--hold-out", arguments->hold_out,
                   "TAG=VALUE: such texts are only tested on; may be repeated")
      ->allow_extra_args(false);
  auditing->add_option("--format", arguments->format, "A table by default")
      ->check(CLI::IsMember({"table", "json"}));
  return [arguments, actions, &app](const Shared& shared) {
    actions.at(app.get_subcommands().front())(*arguments, shared);
    return kDone;
  };
}

}  // namespace detect::cli
