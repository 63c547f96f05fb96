#include "experiment/loading.hpp"

#include <cmath>
#include <format>

#include "detect/fusion/load.hpp"
#include "detect/stats/calibration.hpp"
#include "detect/store/hub.hpp"

namespace detect::experiment {
namespace {

double score_of(const detectors::Detector& detector, const std::string& text) {
  const text::Prose prose(text);
  if (prose.words() == 0) return NAN;
  return detector.score(std::vector<detectors::Passages>{prose.passages(0)})[0].value;
}

std::unique_ptr<detectors::Detector> load_method(const store::Bundle& bundle, const nn::Runtime& runtime) {
  return detectors::find_kind(bundle.manifest().at("kind")).load(bundle, runtime);
}

// Loose, since the precision and the processor may differ from those that the bundle was made with.
void run_self_test(const detectors::Detector& detector, const Json& cases,
                   const stats::Calibration& calibration, const std::string& bundle) {
  for (const Json& one : cases) {
    const double expected = one.at("score");
    const double found = score_of(detector, one.at("text"));
    if (std::abs(found - expected) <=
        0.02 + (1 + 0.3 * std::abs(calibration.logit(expected))) / calibration.slope)
      continue;
    throw Error(
        std::format("the bundle {} fails its self-test: a text scores {:.3f}, not {:.3f}; restore the "
                    "bundle, or try --precision fp32",
                    bundle, found, expected));
  }
}

}  // namespace

Json make_self_test(const store::Bundle& bundle, const nn::Runtime& runtime) {
  const auto detector = load_method(bundle, runtime);
  Json cases = Json::array();
  if (detector->samples()) return cases;
  for (const std::string text :  // Both are model-written.
       {"In conclusion, technology plays a crucial role in modern education, fostering collaboration and "
        "empowering "
        "students to navigate an increasingly interconnected world.",
        "We got to the station late so my brother had to run back for the tickets, he wasnt happy about it "
        "and "
        "said so the whole way to Leeds."}) {
    cases.push_back({{"text", text}, {"score", score_of(*detector, text)}});
  }
  return cases;
}

Error damaged_manifest(const store::Bundle& bundle, const Json::exception& cause) {
  return Error{std::format("the bundle {} is damaged: in its manifest, {}; restore it or train it again",
                           bundle.folder().string(), cause.what())};
}

std::unique_ptr<detectors::Detector> load_tested(const store::Bundle& bundle, const nn::Runtime& runtime,
                                                 const detectors::Cache& cache) {
  return fusion::load_detector(bundle, [&](const store::Bundle& method) {
    const auto explaining = [method, name = bundle.name()](const auto& work) {
      try {
        return work();
      } catch (const Json::exception& error) {
        throw damaged_manifest(method, error);
      } catch (const store::DownloadError& error) {
        throw Error(std::format("{}. The model {} needs this download; `--model lite` needs none",
                                error.what(), name));
      }
    };
    const auto load = [=] {
      return explaining([&] {
        auto detector = load_method(method, runtime);
        if (const Json& manifest = method.manifest(); manifest.contains("self_test"))
          run_self_test(*detector, manifest["self_test"], manifest.at("calibration"), method.folder());
        return detector;
      });
    };
    if (cache.folder.empty()) return load();
    // A cascade may first need it far into a run.
    if (bundle.manifest().value(Json::json_pointer("/fitted/cascade/open_share"), 0.0) > 0)
      explaining([&] { detectors::download_base_model(method); });
    return detectors::with_cache(cache, method, runtime, load);
  });
}

}  // namespace detect::experiment
