#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "detect/base/files.hpp"
#include "detect/base/json.hpp"

// A bundle is a folder with manifest.json and the files that it lists. See docs/formats.md.
namespace detect::store {

constexpr int kBundleFormat = 1;

class Bundle {
 public:
  // Checks the format version and every checksum, the members' too. Throws Error.
  explicit Bundle(const fs::path& folder, int depth = 0);

  const fs::path& folder() const { return folder_; }
  std::string name() const { return folder_.filename(); }
  const Json& manifest() const { return manifest_; }
  const std::string& hash() const { return hash_; }  // Covers the manifest, and through it every file.
  const std::vector<Bundle>& members() const { return members_; }

  // Sorted fingerprints of the texts that its weights, or its members', were trained on.
  std::vector<uint64_t> trained_on() const { return fingerprints("trained_on"); }
  // The same for the texts that chose its checkpoint, calibration, fusion weights or thresholds.
  std::vector<uint64_t> validated_on() const { return fingerprints("validated_on"); }

 private:
  std::vector<uint64_t> fingerprints(const std::string& use) const;

  fs::path folder_;
  Json manifest_;
  std::string hash_;
  std::vector<Bundle> members_;
};

// Builds a bundle in DESTINATION.partial, and moves it into place on commit. What an interrupted run left
// in `checkpoints()` is kept.
class BundleWriter {
 public:
  struct Places {
    explicit Places(const fs::path& out);

    fs::path destination;
    fs::path work = destination.string() + ".partial";
    fs::path checkpoints = work / ".checkpoints";
  };

  // Refuses a destination that holds anything but an older bundle.
  explicit BundleWriter(const fs::path& destination);
  BundleWriter(const BundleWriter&) = delete;
  BundleWriter& operator=(const BundleWriter&) = delete;
  ~BundleWriter();

  const fs::path& folder() const { return places_.work; }
  const fs::path& checkpoints() const { return places_.checkpoints; }

  void require_apart(
      const Bundle& other) const;  // Throws UsageError if committing would replace it, or a member of it.
  void add_files_of(const Bundle& other) const;
  // A linked member stays where it is, and is named by a relative path; any other is copied in.
  void add_member(const std::string& name, const Bundle& member, bool link);
  void add_fingerprints(std::vector<uint64_t> trained_on, std::vector<uint64_t> validated_on) const;

  // Writes the manifest, with the format version, the members and the files' checksums, and opens the result.
  Bundle seal(const Json& manifest) const;
  void commit();

 private:
  Places places_;
  Json members_ = Json::array();
  std::optional<FolderLock> lock_;
};

fs::path shipped_models();  // The folder that holds `default`, `lite` and `parser`.

std::string file_checksum(const fs::path& path);
std::string manifest_checksum(Json manifest);

}  // namespace detect::store
