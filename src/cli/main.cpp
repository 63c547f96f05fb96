#include <malloc.h>

#include <iostream>

#include "cli/commands.hpp"
#include "detect/base/error.hpp"
#include "detect/base/log.hpp"
#include "detect/experiment/model.hpp"
#include "detect/nn/runtime.hpp"

namespace detect::cli {
namespace {

void add_shared_options(CLI::App& app, Shared& shared) {
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return app.add_option(name, value, help)->group("SHARED OPTIONS");
  };
  add("--device", shared.runtime.device, "auto, cpu, cuda or cuda:N");
  add("--precision", shared.runtime.precision, "auto (int8 on a CPU, fp32 on a GPU), fp32, bf16 or int8");
  add("--threads", shared.threads, "How many threads to use; by default, one a core")
      ->check(CLI::Range(1, 1024));
  add("--seed", shared.seed, "Replaces the config's seed");
  add("--set", shared.settings, "Changes a key of the config: --set options.epochs=2")
      ->allow_extra_args(false);
  add("--columns", shared.columns,
      "How a data set's columns are read: a name such as raid, a JSON file, or JSON");
  app.add_flag("--quiet,-q", shared.quiet, "Print only results, warnings and errors")
      ->group("SHARED OPTIONS");
  for (CLI::App* command : app.get_subcommands({})) add_shared_options(*command, shared);
}

int run(int argc, char** argv) {
  CLI::App app("Tells machine-written text from human text, and says how sure it is.", "detect");
  app.set_version_flag("--version", "detect " + std::string(experiment::version()));
  app.footer("Example: detect score essays/");
  app.require_subcommand(1);
  Shared shared;
  std::map<const CLI::App*, Command> commands;
  for (const auto& [name, declare] : {std::pair{"score", score_command},
                                      {"train", train_command},
                                      {"perturb", perturb_command},
                                      {"fuse", fuse_command},
                                      {"eval", eval_command},
                                      {"calibrate", calibrate_command},
                                      {"data", data_command},
                                      {"models", models_command}}) {
    CLI::App& command = *app.add_subcommand(name);
    commands[&command] = declare(command);
  }
  add_shared_options(app, shared);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kWrongUsage;
  }
  log::set_quiet(shared.quiet);
  nn::set_threads(shared.threads);
  shared.runtime = nn::resolve(shared.runtime);
  const ExitCode code = commands.at(app.get_subcommands().front())(shared);
  if (!std::cout.flush()) throw Error("cannot write the results; is the disk full?");
  return code;
}

}  // namespace
}  // namespace detect::cli

int main(int argc, char** argv) {
  // Tensors of a few megabytes come and go in every layer; handing each back to the system costs page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  detect::remove_unfinished_files_on_signals();
  try {
    return detect::cli::run(argc, argv);
  } catch (const detect::UsageError& error) {
    detect::log::error(error.what());
    return detect::cli::kWrongUsage;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    detect::log::error(message.substr(0, message.find("\nException raised from")));  // libtorch's backtrace.
    return detect::cli::kFailed;
  }
}
