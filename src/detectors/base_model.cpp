#include "detectors/base_model.hpp"

#include <format>
#include <ranges>

#include "detect/detectors/kinds.hpp"
#include "detect/nn/cost.hpp"
#include "detect/store/bundle.hpp"
#include "detect/store/model_files.hpp"

namespace detect::detectors {

BaseModel BaseModel::pin(const std::string& model, const std::string& revision) {
  BaseModel base{model, revision};
  const fs::path folder = store::fetch_model(store::Hub::from_environment(), model, revision);
  if (fs::is_directory(model)) {
    base.model = fs::canonical(folder);
  } else {
    base.revision = folder.filename();
  }
  for (const std::string& file : store::model_files(folder))
    base.checksums[file] = store::file_checksum(folder / file);
  return base;
}

fs::path BaseModel::download() const {
  const auto names = std::views::keys(checksums);
  return store::Hub::from_environment().fetch(model, revision, {names.begin(), names.end()});
}

void download_base_model(const store::Bundle& bundle) {
  if (const Json& fitted = bundle.manifest().at("fitted"); fitted.contains("base"))
    fitted["base"].get<BaseModel>().download();
}

fs::path BaseModel::fetch() const {
  fs::path folder = download();
  for (const auto& [file, checksum] : checksums) {
    if (store::file_checksum(folder / file) == checksum) continue;
    throw store::DownloadError(std::format(
        "{} is cut off, damaged or not the file that the bundle was fitted with; delete it to fetch it again",
        (folder / file).string()));
  }
  return folder;
}

double operations_per_word(const std::string& model, const std::string& revision) {
  constexpr double kTokensPerWord = 1.3;
  return kTokensPerWord *
         nn::operations_per_token(store::Hub::from_environment().fetch(model, revision, {"config.json"}));
}

}  // namespace detect::detectors
