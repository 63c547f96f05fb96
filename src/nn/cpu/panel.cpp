#include "nn/cpu/panel.hpp"

#include <hwy/aligned_allocator.h>
#include <omp.h>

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
Product::primitive_desc describe(int64_t columns, int64_t depth) {
  const Memory::desc levels({1, depth, Panel::kRows}, Type::u8, Layout::nwc);
  const Memory::desc weights({columns, depth, 1}, Type::s8, Layout::any);
  const Memory::desc sums({1, columns, Panel::kRows}, Type::s32, Layout::nwc);
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // So that threads can share a kernel.
  const auto inference = dnnl::prop_kind::forward_inference;
  const auto direct = dnnl::algorithm::convolution_direct;
  return {engine(), inference, direct, levels, weights, sums, {1}, {0}, {0}, attributes};
}

}  // namespace

struct Panel::Packed {
  Product::primitive_desc description;
  Product product{description};  // oneDNN compiles each shape once.
  Memory weights{description.weights_desc(), engine()};
  Memory::desc levels = description.src_desc();
  Memory::desc sums = description.dst_desc();
  Memory::desc scratch = description.scratchpad_desc();
};

Panel::Panel(const int8_t* levels, size_t columns, size_t depth) {
  const OneThread one_thread;
  const auto packed = std::make_shared<Packed>(describe(columns, depth));
  Memory plain({packed->weights.get_desc().get_dims(), Type::s8, Layout::oiw}, engine(),
               const_cast<int8_t*>(levels));
  dnnl::reorder(plain, packed->weights).execute(stream(), plain, packed->weights);
  stream().wait();
  packed_ = packed;
}

void Panel::multiply(const uint8_t* levels, int32_t* sums) const {
  const OneThread one_thread;
  thread_local hwy::AlignedVector<uint8_t> scratch;
  scratch.resize(std::max(scratch.size(), packed_->scratch.get_size()));
  packed_->product.execute(stream(),
                           {{DNNL_ARG_SRC, Memory(packed_->levels, engine(), const_cast<uint8_t*>(levels))},
                            {DNNL_ARG_WEIGHTS, packed_->weights},
                            {DNNL_ARG_DST, Memory(packed_->sums, engine(), sums)},
                            {DNNL_ARG_SCRATCHPAD, Memory(packed_->scratch, engine(), scratch.data())}});
  stream().wait();
}

std::string Panel::kernel_name() const { return packed_->description.impl_info_str(); }

int Panel::weight_limit() {
  static const int limit = [] {
    constexpr int kSize = 64;
    std::vector<int32_t> sums(kRows * kSize);
    const Panel panel(std::vector<int8_t>(kSize * kSize, INT8_MAX).data(), kSize, kSize);
    panel.multiply(std::vector<uint8_t>(kRows * kSize, UINT8_MAX).data(), sums.data());
    return sums[0] == kSize * INT8_MAX * UINT8_MAX ? INT8_MAX : INT8_MAX / 2;
  }();
  return limit;
}

bool has_bf16() {
  const auto wanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

}  // namespace detect::nn::cpu
