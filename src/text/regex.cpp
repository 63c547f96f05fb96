#include "detect/text/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <format>

#include "detect/base/error.hpp"

namespace detect::text {
namespace {

std::string describe(int code) {
  std::array<char, 256> message{};
  pcre2_get_error_message(code, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
  return message.data();
}

}  // namespace

Regex::Regex(std::string_view pattern) {
  int code = 0;
  size_t offset = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                            PCRE2_UTF | PCRE2_UCP, &code, &offset, nullptr),
              pcre2_code_free);
  if (!code_)
    throw UsageError(std::format("the pattern {} is wrong at {}: {}", pattern, offset, describe(code)));
  pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
}

std::vector<Span> Regex::find_all(std::string_view text) const {
  thread_local const std::shared_ptr<pcre2_match_data> match(pcre2_match_data_create(1, nullptr),
                                                             pcre2_match_data_free);
  const size_t* bounds = pcre2_get_ovector_pointer(match.get());
  std::vector<Span> found;
  for (size_t from = 0; from < text.size(); from = bounds[1]) {
    const int code = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                                 PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match.get(), nullptr);
    if (code == PCRE2_ERROR_NOMATCH) break;
    if (code < 0) throw Error("a pattern could not be matched: " + describe(code));
    found.emplace_back(bounds[0], bounds[1]);
  }
  return found;
}

void Regex::replace_all(MappedText& mapped, std::string_view replacement) const {
  const auto matches = find_all(mapped.text);
  if (matches.empty()) return;
  const bool keep_match = replacement.starts_with("$0");
  if (keep_match) replacement.remove_prefix(2);
  MappedText result;
  result.origins.reserve(mapped.origins.size());
  size_t copied = 0;
  for (const Span match : matches) {
    result.append(mapped, {copied, keep_match ? match.end : match.begin});
    result.append(replacement, mapped.origin(match));
    copied = match.end;
  }
  result.append(mapped, {copied, mapped.text.size()});
  mapped = std::move(result);
}

}  // namespace detect::text
