#include "detect/store/resumable_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <format>

#include "detect/base/options.hpp"

namespace detect::store {
namespace {

fs::path work_folder(const fs::path& path) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw UsageError(std::format("--resume needs --out to be a file, which {} is not", path.string()));
  fs::path folder = path.string() + ".partial";
  const auto is_own = [](const fs::path& file) {
    return file.filename() == "written" || file.filename() == ResumableFile::kStateFile ||
           file.filename().native().starts_with('.');
  };
  if (fs::exists(folder) &&
      !(fs::is_directory(folder) && std::ranges::all_of(fs::directory_iterator(folder), is_own)))
    throw UsageError(std::format("{} is in the way; move it, or choose another --out", folder.string()));
  std::error_code failure;
  fs::create_directory(folder, failure);
  if (failure) throw Error(std::format("cannot write {}: {}", path.string(), failure.message()));
  return folder;
}

// So that a checkpoint never counts bytes that a power cut would lose.
bool reaches_the_disk(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  const bool synced = fdatasync(descriptor) == 0;
  close(descriptor);
  return synced;
}

}  // namespace

ResumableFile::ResumableFile(const fs::path& path, Json job)
    : path_(fs::weakly_canonical(fs::absolute(path))),
      folder_(work_folder(path_)),
      state_{{"job", std::move(job)}, {"bytes", 0}, {"note", nullptr}},
      lock_(std::in_place, folder_, path) {
  if (fs::exists(folder_ / kStateFile) && fs::exists(rows_)) {
    Json saved = read_json(folder_ / kStateFile);
    if (saved.at("job") != state_["job"] && !saved.at("note").is_null())
      throw UsageError(std::format("{} is from another job, {}; repeat that one, or delete the folder",
                                   folder_.string(), saved["job"].dump()));
    if (saved["job"] == state_["job"] && saved.at("bytes") <= fs::file_size(rows_)) state_ = std::move(saved);
  }
  write_json(folder_ / kStateFile, state_);
  stream_.open(rows_, std::ios::binary | std::ios::app);
  fs::resize_file(rows_, state_["bytes"].get<size_t>());
  if (fs::exists(path_)) fs::permissions(rows_, fs::status(path_).permissions() | fs::perms::owner_write);
}

ResumableFile::~ResumableFile() {
  std::error_code ignored;
  stream_.close();
  lock_.reset();
  if (note().is_null()) fs::remove_all(folder_, ignored);
}

void ResumableFile::checkpoint(Json note) {
  if (!stream_.flush() || !reaches_the_disk(rows_))
    throw Error(std::format("cannot write {}; is the disk full?", rows_.string()));
  state_["bytes"] = fs::file_size(rows_);
  state_["note"] = std::move(note);
  write_json(folder_ / kStateFile, state_);
}

void ResumableFile::commit() {
  checkpoint(note());
  fs::rename(rows_, path_);
  state_["note"] = nullptr;
}

}  // namespace detect::store
