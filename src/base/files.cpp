#include "detect/base/files.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <format>
#include <random>
#include <sstream>

#include "detect/base/error.hpp"

namespace detect {
namespace {

Error file_error(std::string_view action, const fs::path& path, int code = errno) {
  return Error{std::format("cannot {} {}: {}", action, path.string(), std::strerror(code))};
}

// The temporary files that a signal must not leave behind. Few are ever open at once.
std::array<std::atomic<const char*>, 8> unfinished;

void replace_unfinished(const char* from, const char* to) {
  for (auto& slot : unfinished) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

extern "C" void remove_unfinished(int number) {
  for (const auto& slot : unfinished) {
    if (const char* path = slot) unlink(path);
  }
  std::signal(number, SIG_DFL);
  raise(number);
}

// NFS tells other machines of a lock on a file that is open for writing, and not of one on a folder.
int open_lock(const fs::path& folder) {
  return open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

bool names_a_stream(const fs::path& path) {
  return fs::is_other(path) || path.native().starts_with("/dev/std") || path.native().starts_with("/dev/fd/");
}

}  // namespace

void remove_unfinished_files_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, remove_unfinished) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

fs::path cache_folder() {
  for (const auto& [variable, folder] :
       {std::pair{"DETECT_CACHE", ""}, {"XDG_CACHE_HOME", "detect"}, {"HOME", ".cache/detect"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      return fs::path(value) / folder;
  }
  return {};
}

fs::path shipped_files() {
  Dl_info symbol;
  link_map* binary = nullptr;  // The program or the library that holds this code. A program's has no name.
  dladdr1(&unfinished, &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
  const fs::path prefix =
      fs::canonical(*binary->l_name != '\0' ? binary->l_name : "/proc/self/exe").parent_path().parent_path();
  return fs::exists(prefix / "share/detect") ? prefix / "share/detect" : prefix;
}

bool lies_within(const fs::path& inner, const fs::path& outer) {
  return (fs::weakly_canonical(fs::absolute(inner)) / "")
      .native()
      .starts_with((fs::weakly_canonical(fs::absolute(outer)) / "").native());
}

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
  if (names_a_stream(path)) {
    stream_.open(path, std::ios::binary | std::ios::app);
  } else {
    path_ = fs::weakly_canonical(path);  // Write through a link, not over it.
    // A process id may repeat on another machine that shares the folder.
    temporary_ =
        path_.parent_path() / std::format(".{}.{:x}.part", path_.filename().string(), std::random_device()());
    stream_.open(temporary_, std::ios::binary);
  }
  if (!stream_) throw file_error("write", path);
  if (temporary_.empty()) return;
  if (fs::exists(path_)) fs::permissions(temporary_, fs::status(path_).permissions());
  replace_unfinished(nullptr, temporary_.c_str());
}

AtomicFile::~AtomicFile() {
  replace_unfinished(temporary_.c_str(), nullptr);
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::commit() {
  stream_.close();
  if (!stream_) throw file_error("write", path_);
  if (!temporary_.empty()) fs::rename(temporary_, path_);
}

FolderLock::FolderLock(const fs::path& folder) : descriptor_(open_lock(folder)) {
  flock(descriptor_, LOCK_EX);
}

FolderLock::FolderLock(const fs::path& folder, const fs::path& output) : descriptor_(open_lock(folder)) {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw Error(
      std::format("another run is writing {}; wait for it, or choose another --out", output.string()));
}

FolderLock::~FolderLock() { close(descriptor_); }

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
