#include "detect/store/journal.hpp"

#include <bit>
#include <format>
#include <sstream>

#include "detect/base/error.hpp"
#include "detect/base/hash.hpp"

namespace detect::store {

// A line is a checksum, the key and the numbers' bits, all in hexadecimal.
Journal::Journal(fs::path file) : file_(std::move(file)) {
  std::ifstream lines(file_);
  for (std::string checksum, rest; std::getline(lines, rest);) {
    checksum = rest.substr(0, rest.find(' '));
    if (checksum != hash_hex(rest.erase(0, checksum.size()))) continue;
    std::istringstream words(rest);
    uint64_t key = 0;
    words >> std::hex >> key;
    std::vector<double> numbers;
    for (uint64_t bits = 0; words >> bits;) numbers.push_back(std::bit_cast<double>(bits));
    entries_[key] = std::move(numbers);
  }
}

const std::vector<double>* Journal::find(uint64_t key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

void Journal::add(std::span<const std::pair<uint64_t, std::vector<double>>> entries) {
  std::string lines = "\n";  // Ends any line that was cut short.
  for (const auto& [key, numbers] : entries) {
    std::string rest = std::format(" {:x}", key);
    for (const double number : numbers) rest += std::format(" {:x}", std::bit_cast<uint64_t>(number));
    lines += hash_hex(rest) + rest + '\n';
    entries_[key] = numbers;
  }
  fs::create_directories(file_.parent_path());
  const FolderLock lock(file_.parent_path());  // Appends may interleave on a network's file system.
  if (!(std::ofstream(file_, std::ios::app) << lines << std::flush))
    throw Error(std::format("cannot write {}; is the disk full?", file_.string()));
}

void Journal::clear() {
  entries_.clear();
  fs::remove(file_);
}

}  // namespace detect::store
