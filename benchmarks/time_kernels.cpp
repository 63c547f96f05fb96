// time_kernels product: prints the int8 operations a second of products whose operands stay in the cache.
// time_kernels forest: reads {rows, machine, test, forest} on stdin, and prints {fit, score, shares}, two in
// seconds.
#include <hwy/aligned_allocator.h>

#include <chrono>
#include <iostream>

#include "detect/base/parallel.hpp"
#include "detect/learn/forest.hpp"
#include "nn/cpu/panel.hpp"

namespace detect {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double product_limit() {
  constexpr size_t kDepth = 768;
  constexpr size_t kColumns = 384;
  constexpr size_t kRows = nn::cpu::Panel::kRows;
  constexpr size_t kProducts = 1000;
  const nn::cpu::Panel panel(std::vector<int8_t>(kColumns * kDepth, 1).data(), kColumns, kDepth);
  const auto multiply = [&](size_t) {
    const hwy::AlignedVector<uint8_t> levels(kRows * kDepth, 1);
    hwy::AlignedVector<int32_t> sums(kRows * kColumns);
    for (size_t i = 0; i < kProducts; ++i) panel.multiply(levels.data(), kRows, sums.data());
  };
  double least = HUGE_VAL;
  for (int round = 0; round < 5; ++round)
    least = std::min(least, seconds_of([&] { parallel_for(thread_count(), multiply); }));
  return 2.0 * kRows * kColumns * kDepth * kProducts * thread_count() / least;
}

Json time_forest(const Json& job) {
  const learn::Rows rows = job.at("rows");
  const learn::Rows test = job.at("test");
  const std::vector<bool> machine = job.at("machine");
  std::optional<learn::Forest> forest;
  std::vector<double> shares;
  const double fit = seconds_of([&] { forest.emplace(rows, machine, job.at("forest"), 1); });
  const double score = seconds_of([&] { shares = forest->probabilities(test); });
  return {{"fit", fit}, {"score", score}, {"shares", shares}};
}

}  // namespace
}  // namespace detect

int main(int argc, char** argv) try {
  const std::string job = argc == 2 ? argv[1] : "";
  if (job == "product") std::cout << detect::product_limit() << '\n';
  if (job == "forest") std::cout << detect::time_forest(detect::Json::parse(std::cin)) << '\n';
  return job == "product" || job == "forest" ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
