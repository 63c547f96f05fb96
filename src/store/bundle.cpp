#include "detect/store/bundle.hpp"

#include <algorithm>
#include <format>

#include "detect/base/hash.hpp"
#include "detect/base/options.hpp"
#include "detect/store/safetensors.hpp"

namespace detect::store {

fs::path shipped_models() { return shipped_files() / "models"; }

std::string file_checksum(const fs::path& path) { return hash_hex(MappedFile(path).bytes()); }

std::string manifest_checksum(Json manifest) {
  manifest.erase("checksum");
  return hash_hex(manifest.dump());
}

Bundle::Bundle(const fs::path& folder, int depth) {
  constexpr int kMaxDepth = 8;
  const fs::path manifest = folder / "manifest.json";
  if (!fs::is_regular_file(manifest))
    throw Error(std::format("{} is not a bundle: it has no manifest.json", folder.string()));
  folder_ = fs::canonical(folder);
  int format = 0;
  try {
    if (depth > kMaxDepth) throw Error(std::format("members are nested more than {} deep", kMaxDepth));
    manifest_ = read_json(manifest);
    format = manifest_.at("bundle_format");
    if (format <= kBundleFormat) {
      hash_ = manifest_checksum(manifest_);
      if (hash_ != manifest_.value("checksum", "")) throw Error("manifest.json does not match its checksum");
      for (const auto& [name, checksum] : manifest_.at("files").items()) {
        if (file_checksum(folder_ / name) != checksum.get<std::string>())
          throw Error(name + " does not match its checksum");
      }
      for (const auto& entry : manifest_.at("members")) {
        const Bundle& member =
            members_.emplace_back(folder_ / entry.at("path").get<std::string>(), depth + 1);
        if (member.hash() != entry.at("hash").get<std::string>())
          throw Error(std::format("its member {} has changed", member.folder().string()));
      }
    }
  } catch (const std::exception& error) {
    if (depth > 0) throw Error(std::format("in {}, {}", folder_.string(), error.what()));
    throw Error(std::format("the bundle {} is damaged: {}; restore it or train it again", folder.string(),
                            error.what()));
  }
  if (format > kBundleFormat) {
    throw Error(std::format("the bundle {} has format {}, and this detect reads up to {}; update detect",
                            folder.string(), format, kBundleFormat));
  }
}

std::vector<uint64_t> Bundle::fingerprints(const std::string& use) const {
  auto all = TensorFile(folder_ / "fingerprints.safetensors").values<uint64_t>(use);
  for (const Bundle& member : members_) std::ranges::copy(member.fingerprints(use), std::back_inserter(all));
  std::ranges::sort(all);
  return all;
}

}  // namespace detect::store
