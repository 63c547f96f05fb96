#include "cli/commands.hpp"
#include "detect/base/options.hpp"

namespace detect::cli {

Json Shared::overriding(Json config, const std::vector<std::string>& data) const {
  if (!data.empty()) apply_setting(config, "data.paths=" + Json(data).dump());
  if (seed) config["seed"] = *seed;
  for (const std::string& setting : settings) apply_setting(config, setting);
  return config;
}

void Shared::refuse_settings() const {
  if (!settings.empty()) throw UsageError("--set changes a config, which only train and fuse have");
}

}  // namespace detect::cli
