#pragma once

#include "detect/base/options.hpp"
#include "support/scratch.hpp"

// What the references gave, as tests/reference/make_fixtures.py recorded it.
namespace detect::test {

inline fs::path fixture(const fs::path& name) { return source_path("tests/fixtures") / name; }
inline Json reference(const fs::path& name) { return read_json(fixture(name)); }

}  // namespace detect::test
