#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "detect/base/error.hpp"
#include "detect/base/files.hpp"

namespace detect::test {

// A path in the checkout.
inline fs::path source_path(const fs::path& relative) { return DETECT_SOURCE_DIR / relative; }

// A folder that lasts as long as the test.
class Scratch {
 public:
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "detect-test-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  fs::path write(const fs::path& name, std::string_view bytes) const {
    fs::create_directories((path_ / name).parent_path());
    write_file(path_ / name, bytes);
    return path_ / name;
  }

 private:
  fs::path path_;
};

// EXPECT_THAT([&] { ... }, fails_with("part of the message"));
template <class Thrown = Error>
auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Thrown>(testing::HasSubstr(part));
}

}  // namespace detect::test
