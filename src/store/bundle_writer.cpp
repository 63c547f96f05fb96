#include <unistd.h>

#include <algorithm>
#include <format>
#include <set>

#include "detect/base/options.hpp"
#include "detect/store/bundle.hpp"
#include "detect/store/safetensors.hpp"

namespace detect::store {
namespace {

// Whether replacing the folder would lose nothing but a bundle's own files.
bool holds_only_a_bundle(const fs::path& folder) {
  if (!fs::is_directory(folder)) return false;
  if (fs::is_empty(folder)) return true;
  if (!fs::is_regular_file(folder / "manifest.json")) return false;
  const Json manifest = Json::parse(read_file(folder / "manifest.json"), nullptr, false);
  if (!manifest.contains("bundle_format") || !manifest.contains("files")) return false;
  return std::ranges::all_of(fs::directory_iterator(folder), [&](const fs::path& path) {
    if (path.filename() != "members")
      return path.filename() == "manifest.json" || manifest["files"].contains(path.filename().string());
    return std::ranges::all_of(fs::directory_iterator(path), holds_only_a_bundle);
  });
}

Bundle write_manifest(const fs::path& folder, Json manifest) {
  manifest["checksum"] = manifest_checksum(manifest);
  write_json(folder / "manifest.json", manifest);
  return Bundle(folder);
}

void copy_files(const Bundle& bundle, const fs::path& folder) {
  for (const auto& file : bundle.manifest().at("files").items())
    write_file(folder / file.key(), read_file(bundle.folder() / file.key()));
}

// Copies the member with its own members, linked or not. Returns the entry that names it.
Json copy_member(const Bundle& member, const fs::path& parent, const std::string& name) {
  const fs::path relative = fs::path("members") / name;
  const fs::path folder = parent / relative;
  fs::create_directories(folder);
  Json manifest = member.manifest();
  copy_files(member, folder);
  for (size_t i = 0; i < member.members().size(); ++i) {
    manifest["members"][i] = copy_member(member.members()[i], folder, manifest["members"][i]["name"]);
  }
  return {{"name", name}, {"path", relative.string()}, {"hash", write_manifest(folder, manifest).hash()}};
}

}  // namespace

BundleWriter::Places::Places(const fs::path& out)
    : destination((fs::weakly_canonical(fs::absolute(out)) / "").parent_path()) {}

BundleWriter::BundleWriter(const fs::path& destination) : places_(destination) {
  const bool foreign_work = fs::exists(folder()) && !fs::is_directory(checkpoints());
  if (foreign_work || (fs::exists(places_.destination) && !holds_only_a_bundle(places_.destination))) {
    throw UsageError(std::format("{} holds files that are not a bundle's; choose another --out",
                                 (foreign_work ? folder() : places_.destination).string()));
  }
  std::error_code failure;
  fs::create_directories(checkpoints(), failure);
  if (failure) throw Error(std::format("cannot write {}: {}", destination.string(), failure.message()));
  lock_.emplace(checkpoints(), destination);
  for (const auto& entry : fs::directory_iterator(folder())) {
    if (entry.path() != checkpoints()) fs::remove_all(entry.path());
  }
}

BundleWriter::~BundleWriter() {
  std::error_code ignored;
  if (!lock_ || std::ranges::distance(fs::directory_iterator(checkpoints(), ignored)) > 1)
    return;  // The lock's is one.
  lock_.reset();
  fs::remove_all(folder(), ignored);
}

void BundleWriter::require_apart(const Bundle& other) const {
  if (lies_within(other.folder(), places_.destination))
    throw UsageError(std::format("--out {} would replace {}, which this run reads; choose another",
                                 places_.destination.string(), other.name()));
  for (const Bundle& member : other.members()) require_apart(member);
}

void BundleWriter::add_files_of(const Bundle& other) const { copy_files(other, folder()); }

void BundleWriter::add_member(const std::string& name, const Bundle& member, bool link) {
  require_apart(member);
  members_.push_back(link ? Json{{"name", name},
                                 {"path", fs::relative(member.folder(), folder()).string()},
                                 {"hash", member.hash()}}
                          : copy_member(member, folder(), name));
}

void BundleWriter::add_fingerprints(std::vector<uint64_t> trained_on,
                                    std::vector<uint64_t> validated_on) const {
  for (auto* texts : {&trained_on, &validated_on}) {
    std::ranges::sort(*texts);
    texts->erase(std::ranges::unique(*texts).begin(), texts->end());
  }
  TensorWriter writer;
  writer.add("trained_on", trained_on);
  writer.add("validated_on", validated_on);
  writer.write(folder() / "fingerprints.safetensors");
}

Bundle BundleWriter::seal(const Json& manifest) const {
  Json sealed{{"bundle_format", kBundleFormat}};
  sealed.update(manifest);
  sealed["members"] = members_;
  sealed["files"] = Json::object();
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder()), {})) {
    if (fs::is_regular_file(path) && path.filename() != "manifest.json")
      sealed["files"][path.filename().string()] = file_checksum(path);
  }
  return write_manifest(folder(), sealed);
}

void BundleWriter::commit() {
  lock_.reset();
  fs::remove_all(checkpoints());
  const fs::path replaced = std::format("{}.{}.replaced", places_.destination.string(), getpid());
  if (fs::exists(places_.destination)) fs::rename(places_.destination, replaced);
  fs::rename(folder(), places_.destination);
  fs::remove_all(replaced);
}

}  // namespace detect::store
