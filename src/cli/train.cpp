#include "detect/experiment/train.hpp"

#include <malloc.h>

#include "cli/commands.hpp"
#include "detect/base/options.hpp"
#include "detect/corpus/shard.hpp"

namespace detect::cli {

Command train_command(CLI::App& app) {
  struct Arguments {
    fs::path config;
    fs::path out;
    std::vector<std::string> data;
    std::string shard;
    std::string meet;
  };
  auto arguments = std::make_shared<Arguments>();
  app.description("Fit one detector, or a parser, as a config says; run it again to resume");
  app.footer("Example: detect train configs/tfidf_svm.json --data labelled.jsonl --out my-model");
  app.add_option("CONFIG", arguments->config, "A JSON config")->required();
  app.add_option("--out,-o", arguments->out, "The bundle's folder")->required();
  app.add_option("--data", arguments->data,
                 "Labelled data: a file, a folder or an hf:// address; may be repeated")
      ->allow_extra_args(false);
  auto* shard = app.add_option("--shard", arguments->shard,
                               "I/N: be the Ith of N processes that train one encoder together");
  shard->needs(app.add_option("--meet", arguments->meet, "HOST:PORT of the first of them")->needs(shard));
  return [arguments](const Shared& shared) {
    const experiment::Config config = experiment::parse_config(
        shared.overriding(experiment::read_config(arguments->config), arguments->data));
    const auto [number, count] = corpus::Shard::parse(arguments->shard);
    require_option(count == 1 || config.kind == "encoder", "kind",
                   "encoder, for several processes to train it");
    mallopt(M_MMAP_MAX, 0);  // Every step makes the embeddings' gradient anew, which would be mapped anew.
    experiment::train(config, arguments->out, shared.runtime,
                      count == 1 ? nn::Team() : nn::Team(number - 1, count, arguments->meet));
    return kDone;
  };
}

}  // namespace detect::cli
