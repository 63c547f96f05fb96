#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace detect {

// XXH3: quick, and the same on every machine, so it may be stored.
uint64_t hash64(std::string_view bytes, uint64_t seed = 0);
std::string hash_hex(std::string_view bytes);  // hash64 as 16 hexadecimal digits.

// The checksums that the hub gives: SHA-256 for large files, and git's blob id for small ones.
std::string sha256_hex(std::string_view bytes);
std::string git_blob_hex(std::string_view bytes);

}  // namespace detect
