#pragma once

#include <map>

#include "detect/base/files.hpp"
#include "detect/base/json.hpp"

namespace detect::detectors {

// A published model that is used unchanged, so a bundle names it and does not copy it.
struct BaseModel {
  std::string model;
  std::string revision;
  std::map<std::string, std::string> checksums;

  static BaseModel pin(const std::string& model, const std::string& revision);  // Fetches it.
  fs::path download() const;
  fs::path fetch() const;  // Checks its files too.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BaseModel, model, revision, checksums)

// Fetches the model's config.json alone.
double operations_per_word(const std::string& model, const std::string& revision);

}  // namespace detect::detectors
