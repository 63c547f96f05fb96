#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace detect::nn::cpu {

// Some columns of an int8 product, packed in the layout that oneDNN wants on this processor.
class Panel {
 public:
  static constexpr size_t kRows = 96;  // The most at once. The packed layout depends on their number.

  Panel() = default;
  Panel(const int8_t* levels, size_t columns, size_t depth);  // levels: [columns, depth]

  // sums[rows, columns] = levels[rows, depth] * weights, on the calling thread alone. Both have room for
  // kRows.
  void multiply(const uint8_t* levels, size_t rows, int32_t* sums) const;
  std::string kernel_name() const;

  // The largest weight whose products are exact: without VNNI, sums of two saturate 16 bits above 63.
  static int weight_limit();

 private:
  struct Packed;
  std::shared_ptr<const Packed> packed_;
};

// Whether the processor multiplies bf16 itself; emulating it is slower than fp32.
bool has_bf16();

void follow_instruction_limit();  // Makes ONEDNN_MAX_CPU_ISA=AVX2 hold for the vector loops too.

}  // namespace detect::nn::cpu
