#pragma once

#include <ostream>

#include "detect/experiment/score_row.hpp"

namespace detect::report {

// Prints rows as they come: as a table, jsonl, csv, or a submission to raid or pan.
class ScoreWriter {
 public:
  ScoreWriter(std::ostream& out, std::string format);

  void open();  // Writes what comes before the first row.
  void write(const experiment::ScoreRow& row);
  void finish();

 private:
  std::ostream& out_;
  std::string format_;
  size_t rows_ = 0;
  size_t abstained_ = 0;
};

}  // namespace detect::report
