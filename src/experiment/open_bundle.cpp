#include <format>

#include "detect/base/error.hpp"
#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/experiment/model.hpp"
#include "experiment/finishing.hpp"

namespace detect::experiment {
namespace {

// It reads raw text, and flags above a probability of one half, as its makers do. That bounds nothing.
store::Bundle wrap_classifier(const std::string& base, const std::string& label) {
  const detectors::Kind kind = detectors::find_kind("published");
  const Config config{.kind = kind.name,
                      .preprocessing = {.normalize = false},
                      .calibration = "none",
                      .options = kind.complete({{"base", base}, {"machine_label", label}})};
  Json manifest = start_manifest(config);
  manifest["fitted"] = kind.fit(config.options, {{}, {{}, {}, 0}});
  manifest["calibration"] = stats::Calibration{};
  manifest["thresholds"] = stats::Thresholds{std::vector<stats::Band>(1)};
  const fs::path folder =
      cache_folder() / "classifiers" / hash_hex(manifest.dump()) / fs::weakly_canonical(base).filename();
  fs::create_directories(folder.parent_path());
  const FolderLock lock(folder.parent_path());  // Shards start together.
  if (!fs::exists(folder)) {
    store::BundleWriter writer(folder);
    writer.add_fingerprints({}, {});
    writer.seal(manifest);
    writer.commit();
  }
  log::warn(base +
            " has no bound on its false positives, and what it was trained on is unknown; `detect calibrate` "
            "gives it a bound");
  return store::Bundle(folder);
}

}  // namespace

store::Bundle open_bundle(const std::string& model) {
  if (model == "default" || model == "lite") return store::Bundle(store::shipped_models() / model);
  const size_t colon = fs::exists(model) ? std::string::npos : model.rfind(':');
  const fs::path base = model.substr(0, colon);
  // A mistyped path must not be sent to the hub.
  const bool is_hub_id = !fs::exists(base) && base.is_relative() &&
                         std::distance(base.begin(), base.end()) == 2 && base.has_filename() &&
                         !fs::exists(base.parent_path());
  if (is_hub_id || (fs::exists(base / "config.json") && !fs::exists(base / "manifest.json")))
    return wrap_classifier(base, colon == std::string::npos ? "" : model.substr(colon + 1));
  if (!fs::exists(model))
    throw UsageError(std::format(
        R"(there is no model "{}"; give default, lite, a bundle's folder, or a classifier's OWNER/NAME)",
        model));
  return store::Bundle(model);
}

}  // namespace detect::experiment
