#pragma once

#include "detect/base/json.hpp"
#include "detect/corpus/document.hpp"
#include "detect/text/prose.hpp"

namespace detect::corpus {

// How a bundle reads a text, alike in training and in use.
struct Preprocessing {
  size_t min_words = 1;
  bool normalize = true;
  size_t passage_words = 0;            // 0 keeps a document as one passage.
  std::vector<std::string> languages;  // Empty accepts any; only "en" can be checked.

  void check() const;  // Throws UsageError.
  bool operator==(const Preprocessing&) const = default;
};
DETECT_JSON_FIELDS(Preprocessing, min_words, normalize, passage_words, languages)

struct Prepared {
  text::Prose prose;
  std::vector<text::Span> origins;  // Of each byte of the prose, in the text as read.
  Status status = Status::ok;
  std::string reason;
};

Prepared prepare(std::string_view text, const Preprocessing& preprocessing);

}  // namespace detect::corpus
