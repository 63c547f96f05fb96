#include "detect/base/options.hpp"
#include "detectors/methods.hpp"

namespace detect::detectors {

const Kind& find_kind(const std::string& name) {
  static const std::vector<Kind> kinds{encoder_kind(), curvature_kind(), stylometry_kind(), tfidf_svm_kind()};
  return find_named("the kind", name, kinds);
}

}  // namespace detect::detectors
