#include "nn/cpu/panel.hpp"

#include <hwy/targets.h>
#include <omp.h>

#include <array>
#include <map>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>

namespace detect::nn::cpu {
namespace {

using Memory = dnnl::memory;
using Type = Memory::data_type;
using Layout = Memory::format_tag;
using Product = dnnl::convolution_forward;

const dnnl::engine& engine() {
  static const dnnl::engine instance(dnnl::engine::kind::cpu, 0);
  return instance;
}

dnnl::stream& stream() {
  thread_local dnnl::stream instance(engine());
  return instance;
}

// oneDNN plans and runs for as many threads as OpenMP offers; here the caller shares out the work.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

// The product is put as a convolution of width 1: on AVX2, oneDNN's matmul packs nothing, and beside
// libtorch it falls back on reference code.
Product::primitive_desc describe(int64_t rows, int64_t columns, int64_t depth) {
  const Memory::desc levels({1, depth, rows}, Type::u8, Layout::nwc);
  const Memory::desc weights({columns, depth, 1}, Type::s8, Layout::any);
  const Memory::desc sums({1, columns, rows}, Type::s32, Layout::nwc);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // So that threads can share a kernel.
  const auto inference = dnnl::prop_kind::forward_inference;
  const auto direct = dnnl::algorithm::convolution_direct;
  return {engine(), inference, direct, levels, weights, sums, {1}, {0}, {0}, attributes};
}

struct Kernel {
  Product::primitive_desc description;
  Product product{description};
  Memory::desc weights = description.weights_desc();
  dnnl::memory::dims sizes = weights.get_dims();  // Columns, then depth.
};

const Kernel& kernel_for(size_t rows, size_t columns, size_t depth) {
  static std::mutex mutex;
  static std::map<std::array<size_t, 3>, Kernel> kernels;
  const std::scoped_lock lock(mutex);
  const auto found = kernels.find({rows, columns, depth});
  if (found != kernels.end()) return found->second;
  return kernels.try_emplace({rows, columns, depth}, describe(rows, columns, depth)).first->second;
}

// One thread's handles for one kernel. Making them for every call would cost a tenth of a small product.
struct Handles {
  explicit Handles(const Product::primitive_desc& description)
      : levels(description.src_desc(), engine(), nullptr),
        sums(description.dst_desc(), engine(), nullptr),
        scratch(description.scratchpad_desc(), engine()) {}

  Memory levels;
  Memory sums;
  Memory scratch;
};

void run(const Kernel& kernel, const Memory& weights, const uint8_t* levels, int32_t* sums) {
  thread_local std::map<const Kernel*, Handles> all;
  const Handles& own = all.try_emplace(&kernel, kernel.description).first->second;
  own.levels.set_data_handle(const_cast<uint8_t*>(levels));
  own.sums.set_data_handle(sums);
  const std::array<dnnl_exec_arg_t, 4> arguments{{{DNNL_ARG_SRC, own.levels.get()},
                                                  {DNNL_ARG_WEIGHTS, weights.get()},
                                                  {DNNL_ARG_DST, own.sums.get()},
                                                  {DNNL_ARG_SCRATCHPAD, own.scratch.get()}}};
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(kernel.product.get(), stream().get(), arguments.size(), arguments.data()),
      "an int8 product failed");
}

bool has(dnnl::cpu_isa instructions) {
  const auto wanted = static_cast<unsigned>(instructions);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

}  // namespace

struct Panel::Packed {
  static constexpr size_t kFewRows = 24;

  const Kernel& whole;
  const Kernel& part;  // For kFewRows. It serves only if it wants the same layout.
  bool has_part = part.weights == whole.weights;
  Memory weights{whole.weights, engine()};
};

Panel::Panel(const int8_t* levels, size_t columns, size_t depth) {
  const OneThread one_thread;
  const auto packed = std::make_shared<Packed>(kernel_for(kRows, columns, depth),
                                               kernel_for(Packed::kFewRows, columns, depth));
  Memory plain({packed->whole.sizes, Type::s8, Layout::oiw}, engine(), const_cast<int8_t*>(levels));
  dnnl::reorder(plain, packed->weights).execute(stream(), plain, packed->weights);
  stream().wait();
  packed_ = packed;
}

void Panel::multiply(const uint8_t* levels, size_t rows, int32_t* sums) const {
  const OneThread one_thread;
  const auto& [whole, part, has_part, weights] = *packed_;
  if (!has_part || rows > kRows - Packed::kFewRows) return run(whole, weights, levels, sums);
  for (size_t row = 0; row < rows; row += Packed::kFewRows)
    run(part, weights, levels + row * part.sizes[1], sums + row * part.sizes[0]);
}

std::string Panel::kernel_name() const { return packed_->whole.description.impl_info_str(); }

int Panel::weight_limit() {
  static const int limit = [] {
    constexpr int kSize = 64;
    std::vector<int32_t> sums(kRows * kSize);
    const Panel panel(std::vector<int8_t>(kSize * kSize, INT8_MAX).data(), kSize, kSize);
    panel.multiply(std::vector<uint8_t>(kRows * kSize, UINT8_MAX).data(), kRows, sums.data());
    return sums[0] == kSize * INT8_MAX * UINT8_MAX ? INT8_MAX : INT8_MAX / 2;
  }();
  return limit;
}

bool has_bf16() { return has(dnnl::cpu_isa::avx512_core_bf16); }

void follow_instruction_limit() {
  if (has(dnnl::cpu_isa::avx2) && !has(dnnl::cpu_isa::avx512_core)) hwy::DisableTargets(HWY_AVX2 - 1);
}

}  // namespace detect::nn::cpu
