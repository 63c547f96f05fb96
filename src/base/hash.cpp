#include "detect/base/hash.hpp"

#include <openssl/evp.h>
#include <xxhash.h>

#include <array>
#include <format>
#include <memory>

namespace detect {
namespace {

std::string digest_hex(const EVP_MD* method, std::initializer_list<std::string_view> parts) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit(context.get(), method);
  for (const auto part : parts) EVP_DigestUpdate(context.get(), part.data(), part.size());
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal(context.get(), digest.data(), &size);
  std::string hex;
  for (unsigned i = 0; i < size; ++i) hex += std::format("{:02x}", digest[i]);
  return hex;
}

}  // namespace

uint64_t hash64(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string hash_hex(std::string_view bytes) { return std::format("{:016x}", hash64(bytes)); }

std::string sha256_hex(std::string_view bytes) { return digest_hex(EVP_sha256(), {bytes}); }

std::string git_blob_hex(std::string_view bytes) {
  return digest_hex(EVP_sha1(), {std::format("blob {}{}", bytes.size(), '\0'), bytes});
}

}  // namespace detect
