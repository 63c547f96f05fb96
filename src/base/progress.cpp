#include "detect/base/progress.hpp"

#include <unistd.h>

#include <format>
#include <iostream>

#include "detect/base/log.hpp"

namespace detect {

Progress::Progress(std::string task, std::string unit, uint64_t total)
    : task_(std::move(task)),
      unit_(std::move(unit)),
      total_(total),
      enabled_(isatty(STDERR_FILENO) != 0 && !log::quiet()) {}

void Progress::advance(uint64_t count) {
  done_ += count;
  const auto now = Clock::now();
  if (!enabled_ || done_ == 0 || now - drawn_ < std::chrono::milliseconds(250)) return;
  drawn_ = now;
  shown_ = true;
  const double rate = done_ / std::chrono::duration<double>(now - start_).count();
  std::cerr << std::format("\r\033[K{}: {}{} {}, {:.1f} a second", log::printable(task_), done_,
                           total_ > 0 ? std::format(" of {}", total_) : "", unit_, rate);
  if (total_ > done_) {
    const auto seconds = static_cast<uint64_t>((total_ - done_) / rate);
    std::cerr << std::format(", {}:{:02} left", seconds / 60, seconds % 60);
  }
}

void Progress::clear() {
  if (shown_) std::cerr << "\r\033[K";
  shown_ = false;
}

}  // namespace detect
