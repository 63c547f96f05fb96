#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "detect/base/error.hpp"
#include "detect/base/json.hpp"
#include "detect/corpus/reader.hpp"
#include "detect/experiment/results.hpp"
#include "detect/nn/types.hpp"

namespace detect::cli {

enum ExitCode { kDone = 0, kFailed = 1, kWrongUsage = 2, kSomeUnreadable = 3 };

// The options that every command takes.
struct Shared {
  nn::Runtime runtime;
  int threads = 0;
  std::optional<uint64_t> seed;
  std::vector<std::string> settings;
  std::string columns;
  bool quiet = false;

  // The config with --data, --columns, --seed and --set applied.
  Json overriding(Json config, const std::vector<std::string>& data) const;
  void refuse_settings() const;  // For commands that have no config.
  corpus::Reading reading(const fs::path& out = {}) const;
};

void require_json_lines(const fs::path& out);  // Throws UsageError for a name that promises another format.

// JSON Lines of documents go to --out, which appears whole or not at all, or else to stdout.
class DocumentOutput {
 public:
  DocumentOutput(const fs::path& out, const std::vector<std::string>& inputs);

  std::ostream& stream();
  void commit();

 private:
  std::optional<AtomicFile> file_;
};

void print_tables(const std::vector<experiment::Table>& tables, const std::string& format,
                  const std::string& warning = "");

// Each of these declares its options on `app`, and returns what to run once they are parsed.
using Command = std::function<ExitCode(const Shared&)>;
Command score_command(CLI::App& app);
Command train_command(CLI::App& app);
Command fuse_command(CLI::App& app);
Command eval_command(CLI::App& app);
Command perturb_command(CLI::App& app);
Command calibrate_command(CLI::App& app);
Command data_command(CLI::App& app);
Command models_command(CLI::App& app);

}  // namespace detect::cli
