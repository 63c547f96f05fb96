#include "detect/base/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <format>
#include <sstream>

#include "detect/base/error.hpp"

namespace detect {
namespace {

Error file_error(std::string_view action, const fs::path& path, int code = errno) {
  return Error{std::format("cannot {} {}: {}", action, path.string(), std::strerror(code))};
}

}  // namespace

std::string read_file(const fs::path& path) {
  if (fs::is_directory(path)) throw file_error("read", path, EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw file_error("read", path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.stream() << bytes;
  file.commit();
}

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  if (fs::is_directory(path)) throw file_error("write", path, EISDIR);
  if (!fs::is_other(path)) {
    path_ = fs::weakly_canonical(path);  // Write through a link, not over it.
    temporary_ = path_.parent_path() / std::format(".{}.{}.part", path_.filename().string(), getpid());
  }
  stream_.open(temporary_.empty() ? path_ : temporary_, std::ios::binary);
  if (!stream_) throw file_error("write", path);
  if (fs::is_regular_file(path_)) fs::permissions(temporary_, fs::status(path_).permissions());
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::commit() {
  stream_.close();
  if (!stream_) throw file_error("write", path_);
  if (!temporary_.empty()) fs::rename(temporary_, path_);
}

MappedFile::MappedFile(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw file_error("read", path);
  struct stat status{};
  fstat(descriptor, &status);
  size_ = status.st_size;
  if (size_ > 0) data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int code = S_ISDIR(status.st_mode) ? EISDIR : errno;
  close(descriptor);
  if (data_ == MAP_FAILED) throw file_error("read", path, code);
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

void MappedFile::release_pages() const {
  if (data_ != nullptr) madvise(data_, size_, MADV_DONTNEED);
}

}  // namespace detect
