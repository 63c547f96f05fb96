#pragma once

#include <functional>
#include <string>
#include <vector>

#include "detect/base/files.hpp"
#include "detect/corpus/columns.hpp"

namespace detect::corpus {

using Visit = std::function<void(Document&&)>;

struct Reading {
  bool needs_text = true;           // Labels that are joined to a score file need no text beside them.
  fs::path output = "/dev/stdout";  // Is passed over if it lies in an input folder.
  Columns columns;
  bool names_give_splits =
      false;  // A document with no split takes one from a name such as test.csv or train/.
  bool converts =
      true;  // If not, an essay that needs a converter comes without its text. It may change on the way.
};

// Visits the documents of essays, data sets, archives, folders, hf:// addresses and "-" in order, holding one
// at a time. What cannot be read is visited too, as a document with a status and a reason.
void read_documents(const std::vector<std::string>& inputs, const Visit& visit, const Reading& reading = {});

// For fitting and measuring, where a lost document would change the result: it throws Error instead.
void read_strictly(const std::vector<std::string>& inputs, const Visit& visit, const Reading& reading = {});

std::vector<Document> read_all(const std::vector<std::string>& inputs,
                               const Reading& reading);  // As strictly.

// A file in a report's folder, which keeps its pages from being read as essays.
constexpr std::string_view kReportMark = ".detect-report";

// How `score` opens a CSV file.
constexpr std::string_view kScoreColumns = "id,status,verdict,probability,score,words,reason,model";

// Throws UsageError if writing `output` would replace a file that is read.
void require_not_input(const fs::path& output, const std::vector<std::string>& inputs);

}  // namespace detect::corpus
