#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "detect/base/error.hpp"
#include "detect/base/json.hpp"
#include "detect/nn/types.hpp"

namespace detect::cli {

enum ExitCode { kDone = 0, kFailed = 1, kWrongUsage = 2, kSomeUnreadable = 3 };

constexpr size_t kMostWarnings = 10;  // About single documents; the rest are only counted.

// The options that every command takes.
struct Shared {
  nn::Runtime runtime;
  int threads = 0;
  std::optional<uint64_t> seed;
  std::vector<std::string> settings;
  bool quiet = false;

  // The config with --data, --seed and --set applied.
  Json overriding(Json config, const std::vector<std::string>& data) const;
  void refuse_settings() const;  // For commands that have no config.
};

// Each of these declares its options on `app`, and returns what to run once they are parsed.
using Command = std::function<ExitCode(const Shared&)>;
Command score_command(CLI::App& app);
Command train_command(CLI::App& app);
Command fuse_command(CLI::App& app);
Command eval_command(CLI::App& app);
Command models_command(CLI::App& app);

}  // namespace detect::cli
