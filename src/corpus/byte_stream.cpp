#include "detect/corpus/byte_stream.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cstring>

#include "detect/base/error.hpp"

namespace detect::corpus {

ByteStream::ByteStream(const fs::path& path)
    : file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb")) {
  if (file_ == nullptr) throw Error(std::string(std::strerror(errno)) + "; check the path");
}

ByteStream::~ByteStream() { gzclose(file_); }

std::string_view ByteStream::peek() {
  if (taken_ == buffer_.size()) {
    buffer_.resize(1 << 16);
    const int size = gzread(file_, buffer_.data(), buffer_.size());
    buffer_.resize(std::max(size, 0));
    taken_ = 0;
    if (failure_ == Z_OK) gzerror(file_, &failure_);
    if (size <= 0 && failure_ == Z_ERRNO) throw Error(std::strerror(errno));
    if (size <= 0 && failure_ != Z_OK) throw Error("the gzip data is cut off or damaged; get the file again");
  }
  return std::string_view(buffer_).substr(taken_);
}

std::string ByteStream::rest(size_t limit) {
  std::string bytes;
  while (bytes.size() <= limit && !peek().empty()) {
    bytes += peek();
    taken_ = buffer_.size();
  }
  return bytes;
}

std::optional<std::string> ByteStream::line(size_t limit) {
  if (peek().empty()) return std::nullopt;
  std::string bytes;
  for (std::string_view next = peek(); !next.empty(); next = peek()) {
    const size_t end = next.find_first_of("\r\n");
    if (bytes.size() <= limit) bytes += next.substr(0, end);
    taken_ += std::min(end, next.size() - 1) + 1;
    if (end == std::string_view::npos) continue;
    if (next[end] == '\r' && peek().starts_with('\n')) ++taken_;
    break;
  }
  return bytes;
}

}  // namespace detect::corpus
