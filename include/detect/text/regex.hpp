#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "detect/text/mapped_text.hpp"

struct pcre2_real_code_8;

namespace detect::text {

// A PCRE2 pattern over Unicode text. Safe to share between threads.
class Regex {
 public:
  explicit Regex(std::string_view pattern);  // Throws UsageError.

  std::vector<Span> find_all(std::string_view text) const;  // Matches are never empty.
  void replace_all(MappedText& mapped,
                   std::string_view replacement) const;  // "$0" at its start is the match.

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace detect::text
