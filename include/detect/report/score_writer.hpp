#pragma once

#include <ostream>

#include "detect/experiment/score_row.hpp"

namespace detect::report {

// Prints rows as they come: as a table, JSON Lines or CSV.
class ScoreWriter {
 public:
  ScoreWriter(std::ostream& out, std::string format);

  void write(const experiment::ScoreRow& row);  // Throws Error if the output takes no more.

 private:
  std::ostream& out_;
  std::string format_;
};

}  // namespace detect::report
