#pragma once

#include <functional>
#include <span>

#include "detect/corpus/document.hpp"

namespace detect::corpus {

// Gathers documents into batches of bounded size, in order.
class Batches {
 public:
  using Work = std::function<void(std::span<const Document>)>;

  Batches(size_t bytes, Work work) : most_bytes_(bytes), work_(std::move(work)) {}

  void add(Document document) {
    constexpr size_t kBytesBesideItsText = 200;
    bytes_ += kBytesBesideItsText + waiting_.emplace_back(std::move(document)).text.size();
    if (bytes_ >= most_bytes_) flush();
  }

  void flush() {
    if (!waiting_.empty()) work_(waiting_);
    waiting_.clear();
    bytes_ = 0;
  }

 private:
  size_t most_bytes_;
  Work work_;
  std::vector<Document> waiting_;
  size_t bytes_ = 0;
};

}  // namespace detect::corpus
