#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace detect::nn {

// Processes that train one network together, over libtorch's c10d and Gloo. By default, this process alone.
class Team {
 public:
  Team() = default;
  // Waits for the others at `address`, HOST:PORT, where the first listens. Throws Error.
  Team(size_t rank, size_t size, const std::string& address);

  size_t size() const { return size_; }
  bool leads() const { return rank_ == 0; }
  std::pair<size_t, size_t> share_of(size_t items) const {
    return {items * rank_ / size_, items * (rank_ + 1) / size_};
  }

  // Every process must call these, in the same order.
  void sum(std::span<float> values) const;  // Each gets the same sums.
  bool agrees_on(uint64_t value) const;

 private:
  struct Group;

  size_t rank_ = 0;
  size_t size_ = 1;
  std::shared_ptr<Group> group_;
};

}  // namespace detect::nn
