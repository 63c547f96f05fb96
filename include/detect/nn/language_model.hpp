#pragma once

#include <memory>
#include <span>

#include "detect/base/files.hpp"
#include "detect/nn/types.hpp"

namespace detect::nn {

class LanguageModel {
 public:
  virtual ~LanguageModel() = default;

  virtual size_t max_tokens() const = 0;
  // For each sequence, the statistics of every token but the first. Any number may be given.
  virtual std::vector<std::vector<TokenStatistics>> statistics(std::span<const Sequence> sequences) const = 0;
};

// The arguments are those of load_classifier.
std::unique_ptr<LanguageModel> load_language_model(const fs::path& folder, const Runtime& runtime,
                                                   const Sequence& warm_up);

}  // namespace detect::nn
