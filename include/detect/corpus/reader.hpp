#pragma once

#include <functional>
#include <string>
#include <vector>

#include "detect/base/files.hpp"
#include "detect/corpus/document.hpp"

namespace detect::corpus {

using Visit = std::function<void(Document&&)>;

// Labels that are joined to a score file need no text beside them.
enum class Texts { required, optional };

// Visits the documents of text files, JSON Lines, folders and "-" in order, holding one at a time.
// What cannot be read is visited too, as a document with a status and a reason.
void read_documents(const std::vector<std::string>& inputs, const Visit& visit,
                    Texts texts = Texts::required);

// For fitting and measuring, where a lost document would change the result: it throws Error instead.
void read_strictly(const std::vector<std::string>& inputs, const Visit& visit, Texts texts = Texts::required);

// Throws UsageError if writing `output` would replace an input.
void require_not_input(const fs::path& output, const std::vector<std::string>& inputs);

}  // namespace detect::corpus
