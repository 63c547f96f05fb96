#pragma once

#include <optional>

#include "detect/base/files.hpp"
#include "detect/base/json.hpp"

namespace detect::store {

// A file that grows in PATH.partial, which outlives a kill or a full disk, and appears whole on commit.
// A later run for the same job goes on from the last checkpoint.
class ResumableFile {
 public:
  // Throws UsageError if what is there was left by another job, and Error if a run is writing it.
  ResumableFile(const fs::path& path, Json job);
  ResumableFile(const ResumableFile&) = delete;
  ResumableFile& operator=(const ResumableFile&) = delete;
  ~ResumableFile();

  std::ostream& stream() { return stream_; }
  const Json& note() const { return state_["note"]; }  // The last checkpoint's; null before the first.
  const fs::path& folder() const { return folder_; }
  void checkpoint(Json note);
  void commit();

  static constexpr std::string_view kStateFile = "resume.json";

 private:
  fs::path path_;
  fs::path folder_;
  fs::path rows_ = folder_ / "written";
  Json state_;
  std::optional<FolderLock> lock_;
  std::ofstream stream_;
};

}  // namespace detect::store
