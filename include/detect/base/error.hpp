#pragma once

#include <stdexcept>

namespace detect {

// The work failed (exit 1). The message names the file, the line or key, the cause and the next step.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The command line or a config is wrong (exit 2).
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace detect
