#include "detect/nn/runtime.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/csrc/api/include/torch/version.h>

#include <format>

#include "detect/base/options.hpp"
#include "nn/backend.hpp"
#include "nn/cpu/panel.hpp"
#include "nn/cpu/tuned_kernels.hpp"

namespace detect::nn {
namespace {

at::Device parse_device(const std::string& name) {
  try {
    if (name == "cpu" || name.starts_with("cuda")) return name;
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch): told below, without libtorch's backtrace.
  }
  throw UsageError(std::format("--device {} is unknown; give auto, cpu, cuda or cuda:N", name));
}

}  // namespace

Runtime resolve(Runtime runtime) {
  require_known("--precision", runtime.precision, {"auto", "fp32", "bf16", "int8"});
  const int gpus = runtime.device == "cpu" ? 0 : at::detail::getCUDAHooks().deviceCount();
  if (runtime.device == "auto") runtime.device = gpus > 0 && runtime.precision != "int8" ? "cuda" : "cpu";
  const at::Device device = parse_device(runtime.device);
  if (device.is_cuda() && std::max<int>(device.index(), 0) >= gpus) {
    throw UsageError(std::format(
        "--device {}: this build of libtorch sees {} CUDA devices; use --device cpu, or see docs/gpu.md",
        runtime.device, gpus));
  }
  if (runtime.precision == "auto") runtime.precision = device.is_cuda() ? "fp32" : "int8";
  if (device.is_cuda() && runtime.precision == "int8")
    throw UsageError("int8 runs on the CPU only; use --precision fp32 or bf16");
  cpu::follow_instruction_limit();
  return runtime;
}

std::string libtorch_version() { return TORCH_VERSION; }

void set_threads(int threads) {
  if (threads > 0) at::set_num_threads(threads);
}

Builder make_builder(const Runtime& runtime, WeightSource source) {
  const auto kernels = runtime.precision == "int8"
                           ? int8_kernels()
                           : float_kernels(runtime.precision == "bf16" ? at::kBFloat16 : at::kFloat);
  return {std::move(source), kernels, at::Device(runtime.device)};
}

void seed_device(at::Device device, uint64_t seed) {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  generator.set_current_seed(seed);
}

}  // namespace detect::nn
