#pragma once

#include <string>

#include "detect/corpus/reader.hpp"

namespace detect::corpus {

// One of several consecutive parts of a job, so that their results end to end are the whole job's.
struct Shard {
  size_t number = 1;
  size_t count = 1;

  static Shard parse(const std::string& text);  // "I/N", from 1/N. Empty is the whole. Throws UsageError.
  std::pair<size_t, size_t> range(size_t items) const;  // [first, end)
};

// As read_documents, for the shard's documents alone. To count them, it reads the inputs twice.
void read_shard(const std::vector<std::string>& inputs, Shard shard, const Visit& visit,
                const Reading& reading);

}  // namespace detect::corpus
