#include "detect/base/options.hpp"
#include "detectors/methods.hpp"

namespace detect::detectors {

const Kind& find_kind(const std::string& name) {
  static const std::vector<Kind> kinds = [] {
    std::vector<Kind> all{encoder_kind(), probe_kind(), published_kind(), stylometry_kind(),
                          tfidf_svm_kind()};
    for (const auto& family : {curvature_kinds(), perturbation_kinds()})
      all.insert(all.end(), family.begin(), family.end());
    return all;
  }();
  return find_named("the kind", name, kinds);
}

}  // namespace detect::detectors
