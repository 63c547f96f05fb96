#pragma once

#include <optional>
#include <unordered_map>

#include "detect/base/files.hpp"
#include "detect/corpus/document.hpp"
#include "detect/stats/thresholds.hpp"

namespace detect::experiment {

struct BranchScore {
  std::string name;
  double score;
  double probability;
};

struct PassageScore {
  size_t start;  // In code points of the text as read.
  size_t end;
  double score;
  stats::Verdict verdict;
};

// What becomes of one document. Only a row whose status is ok has a score. See docs/formats.md.
struct ScoreRow {
  std::string id;
  corpus::Status status = corpus::Status::ok;
  std::string reason;
  double score = 0;
  std::optional<double> probability;  // A score file may lack these.
  std::optional<stats::Verdict> verdict;
  std::optional<size_t> words;
  std::vector<BranchScore> branches;
  std::vector<PassageScore> passages;
  std::string model;

  bool ok() const { return status == corpus::Status::ok; }
  bool failed() const { return status == corpus::Status::unreadable || status == corpus::Status::too_large; }
};

Json to_json(const ScoreRow& row);

// A JSON Lines score file, without its branches and passages.
class ScoreFile {
 public:
  explicit ScoreFile(const fs::path& path);  // Throws Error with the line.

  // The document's row, or null. Throws Error if another document has asked for the same id.
  const ScoreRow* claim(const corpus::Document& document);

 private:
  struct Entry {
    ScoreRow row;
    bool claimed = false;
  };
  std::unordered_map<std::string, Entry> entries_;
};

}  // namespace detect::experiment
