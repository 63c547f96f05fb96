#include "nn/cpu/panel.hpp"

#include <hwy/aligned_allocator.h>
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

// The kernels for one shape of panel, made when a row count is first met. All take one weight layout.
class Products {
 public:
  struct Kernel {
    std::once_flag made;
    dnnl::matmul product;
    Memory::desc levels;
    Memory::desc sums;
    Memory::desc scratch;
  };

  static Products& of_shape(int64_t columns, int64_t depth) {
    static std::mutex mutex;
    static std::map<std::pair<int64_t, int64_t>, Products> all;
    const std::scoped_lock lock(mutex);
    return all.try_emplace({columns, depth}, columns, depth).first->second;
  }

  Products(int64_t columns, int64_t depth) : columns_(columns), depth_(depth) {
    layout_ = describe(Panel::kMaxRows, {{depth, columns}, Type::s8, Layout::any}).weights_desc();
  }

  const Memory::desc& layout() const { return layout_; }

  const Kernel& kernel(size_t rows) {
    Kernel& kernel = kernels_.at(rows / Panel::kRowStep - 1);
    std::call_once(kernel.made, [&] {
      const auto description = describe(rows, layout_);
      kernel.product = dnnl::matmul(description);
      kernel.levels = description.src_desc();
      kernel.sums = description.dst_desc();
      kernel.scratch = description.scratchpad_desc();
    });
    return kernel;
  }

 private:
  dnnl::matmul::primitive_desc describe(int64_t rows, const Memory::desc& weights) const {
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // So that threads can share a kernel.
    return {engine(),
            {{rows, depth_}, Type::u8, Layout::ab},
            weights,
            {{rows, columns_}, Type::s32, Layout::ab},
            attributes};
  }

  int64_t columns_;
  int64_t depth_;
  Memory::desc layout_;
  std::array<Kernel, Panel::kMaxRows / Panel::kRowStep> kernels_;
};

}  // namespace

struct Panel::Packed {
  Products& products;
  Memory weights;
};

Panel::Panel(const int8_t* levels, size_t columns, size_t depth) {
  const OneThread one_thread;
  Products& products = Products::of_shape(columns, depth);
  Memory plain({products.layout().get_dims(), Type::s8, Layout::ba}, engine(), const_cast<int8_t*>(levels));
  Memory weights(products.layout(), engine());
  dnnl::reorder(plain, weights).execute(stream(), plain, weights);
  stream().wait();
  packed_ = std::make_shared<Packed>(products, weights);
}

void Panel::multiply(const uint8_t* levels, size_t rows, int32_t* sums) const {
  const OneThread one_thread;
  const auto& kernel = packed_->products.kernel(rows);
  thread_local hwy::AlignedVector<uint8_t> scratch;
  scratch.resize(std::max(scratch.size(), kernel.scratch.get_size()));
  kernel.product.execute(stream(),
                         {{DNNL_ARG_SRC, Memory(kernel.levels, engine(), const_cast<uint8_t*>(levels))},
                          {DNNL_ARG_WEIGHTS, packed_->weights},
                          {DNNL_ARG_DST, Memory(kernel.sums, engine(), sums)},
                          {DNNL_ARG_SCRATCHPAD, Memory(kernel.scratch, engine(), scratch.data())}});
  stream().wait();
}

int Panel::weight_limit() {
  static const int limit = [] {
    constexpr size_t kSize = 64;
    std::vector<int32_t> sums(kRowStep * kSize);
    Panel(std::vector<int8_t>(kSize * kSize, INT8_MAX).data(), kSize, kSize)
        .multiply(std::vector<uint8_t>(kRowStep * kSize, UINT8_MAX).data(), kRowStep, sums.data());
    return sums[0] == kSize * INT8_MAX * UINT8_MAX ? INT8_MAX : INT8_MAX / 2;
  }();
  return limit;
}

bool has_bf16() {
  const auto wanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

}  // namespace detect::nn::cpu
