#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace detect {

namespace fs = std::filesystem;

fs::path cache_folder();  // The same as the set-up scripts use. Empty if there is no home.

fs::path shipped_files();  // Holds models/, configs/ and examples/: the checkout, or PREFIX/share/detect.

bool lies_within(const fs::path& inner, const fs::path& outer);  // Or is the same. Neither need exist.

std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view bytes);  // Atomically.

// A file that appears whole, on commit, or not at all. Making it checks that the path can be written.
// A device or a pipe, such as /dev/stdout, is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const fs::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  std::ostream& stream() { return stream_; }
  const fs::path& temporary() const { return temporary_; }
  void commit();

 private:
  fs::path path_;
  fs::path temporary_;
  std::ofstream stream_;
};

void remove_unfinished_files_on_signals();  // For main: an AtomicFile then leaves nothing after Ctrl-C.

// Keeps other processes that ask for it out of a folder, until it ends or its process does.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder);                 // Waits for its turn.
  FolderLock(const fs::path& folder, const fs::path& output);  // Throws Error instead, naming the output.
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

// A file's bytes, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }
  // Gives the pages back to the system. The bytes stay valid, and are read again when next touched.
  void release_pages() const;

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace detect
