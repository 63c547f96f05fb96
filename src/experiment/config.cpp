#include "detect/experiment/config.hpp"

#include <format>

#include "detect/base/options.hpp"

namespace detect::experiment {
namespace {

Json read_extending(const fs::path& file, int depth) {
  constexpr int kMaxDepth = 8;
  if (depth > kMaxDepth)
    throw Error(
        std::format(R"({}: "extends" goes in a circle, or more than {} deep)", file.string(), kMaxDepth));
  Json config = read_json(file);
  if (!config.is_object()) throw Error(file.string() + " must hold a JSON object");
  const auto beside = [&](const Json& path) {
    return (file.parent_path() / path.get<std::string>()).string();
  };
  if (const Json::json_pointer paths("/data/paths"); config.contains(paths)) {
    for (Json& path : config[paths]) {
      if (path.is_string()) path = beside(path);
    }
  }
  if (const Json::json_pointer base("/options/base");
      config.contains(base) && config[base].is_string() && fs::is_directory(beside(config[base]))) {
    config[base] = beside(config[base]);
  }
  if (!config.contains("extends")) return config;
  if (!config["extends"].is_string()) throw Error(file.string() + R"(: "extends" must be a file's name)");
  Json merged = read_extending(beside(config["extends"]), depth + 1);
  config.erase("extends");
  merged.merge_patch(config);
  return merged;
}

}  // namespace

Json read_config(const fs::path& file) {
  try {
    return read_extending(file, 0);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

Config parse_config(const Json& given) {
  auto config = parse_options<Config>(given, "");
  config.preprocessing.check();
  const auto& thresholds = config.thresholds;
  require_option(thresholds.fpr > 0 && thresholds.fpr < 1, "thresholds.fpr", "between 0 and 1, such as 0.01");
  require_option(thresholds.confidence > 0 && thresholds.confidence < 1, "thresholds.confidence",
                 "between 0 and 1");
  require_option(thresholds.miss_rate >= 0 && thresholds.miss_rate < 1, "thresholds.miss_rate",
                 "from 0 to below 1");
  require_option(std::ranges::is_sorted(thresholds.length_bands), "thresholds.length_bands",
                 "in rising order");
  return config;
}

}  // namespace detect::experiment
