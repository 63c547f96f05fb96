#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

// The library's whole interface: find_package(detect), and link detect::detect.
namespace detect {

// The keys of a score row, as docs/formats.md has them.
struct Result {
  std::string status;  // Unless it is "ok", there is a reason, and no score or verdict.
  std::string reason;
  double score;  // NaN without one, as is the probability.
  double probability;
  std::string verdict;
  size_t words = 0;
  std::string json;  // The whole row, with its passages and branches.
};

struct ScorerOptions {
  std::string device = "auto";
  std::string precision = "auto";
};

// Faults are thrown as std::exception. Use a Scorer from one thread at a time; it runs on OpenMP's.
class Scorer {
 public:
  // `model` is "default", "lite", a bundle's folder, or a published classifier.
  explicit Scorer(const std::string& model = "default", const ScorerOptions& options = {});

  Result score(const std::string& text) const;                          // In UTF-8.
  std::vector<Result> score(std::span<const std::string> texts) const;  // Faster than one at a time.

 private:
  struct Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace detect
