#include "detect/experiment/config.hpp"

#include <format>
#include <set>

#include "detect/base/log.hpp"
#include "detect/base/options.hpp"
#include "detect/store/hub.hpp"

namespace detect::experiment {
namespace {

// These keys take a name or a path. They are paths if something of that name lies beside the config.
void resolve_paths(Json& section, const fs::path& folder) {
  static const std::set<std::string> keys{"base",  "observer", "variants", "parser",
                                          "model", "scores",   "columns",  "start"};
  for (const auto& [key, value] : section.items()) {
    if (value.is_structured() && key != "columns" && key != "tags") resolve_paths(value, folder);
    if (!keys.contains(key) || !value.is_string() || value.get<std::string>().empty()) continue;
    if (const fs::path path = folder / value.get<std::string>(); fs::exists(path)) value = path.string();
  }
}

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
      if (path.is_string() && !store::is_hub_address(path.get<std::string>())) path = beside(path);
    }
  }
  resolve_paths(config, file.parent_path());
  if (!config.contains("extends")) return config;
  if (!config["extends"].is_string()) throw Error(file.string() + R"(: "extends" must be a file's name)");
  Json merged = read_extending(beside(config["extends"]), depth + 1);
  config.erase("extends");
  merged.merge_patch(config);
  return merged;
}

}  // namespace

Json read_config(const fs::path& file) {
  const fs::path shipped = shipped_files() / file;
  const bool is_shipped = !fs::exists(file) && file.native().starts_with("configs/") && fs::exists(shipped);
  if (is_shipped) log::info("using " + shipped.string());
  try {
    return read_extending(is_shipped ? shipped : file, 0);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

Config parse_config(const Json& given) {
  auto config = parse_options<Config>(given, "");
  config.preprocessing.check();
  require_known("the calibration", config.calibration, {"platt", "none"});
  const auto& thresholds = config.thresholds;
  require_option(thresholds.fpr > 0 && thresholds.fpr < 1, "thresholds.fpr", "between 0 and 1, such as 0.01");
  require_option(thresholds.passage_fpr > 0 && thresholds.passage_fpr < 1, "thresholds.passage_fpr",
                 "between 0 and 1");
  require_option(thresholds.confidence > 0 && thresholds.confidence < 1, "thresholds.confidence",
                 "between 0 and 1");
  require_option(thresholds.miss_rate >= 0 && thresholds.miss_rate < 1, "thresholds.miss_rate",
                 "from 0 to below 1");
  require_option(std::ranges::is_sorted(thresholds.length_bands), "thresholds.length_bands",
                 "in rising order");
  return config;
}

}  // namespace detect::experiment
