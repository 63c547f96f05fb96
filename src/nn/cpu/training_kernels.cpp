#include <torch/csrc/autograd/custom_function.h>

#include "detect/base/parallel.hpp"
#include "nn/cpu/panel.hpp"
#include "nn/cpu/tuned_kernels.hpp"
#include "nn/cpu/vector_loops.hpp"

namespace detect::nn {
namespace {

// Calls `run` in parallel on each head of each sequence. `mixed` is the attention's output, or its gradient.
template <class Run>
void for_each_head(const Tensor& projected, const Tensor& mixed, const std::vector<int64_t>& offsets,
                   int64_t heads, Attention attention, const Tensor& bias, const Run& run) {
  const size_t width = mixed.size(1);
  const size_t head_width = width / heads;
  const bool first_only = attention == Attention::first_token;
  const float* all = projected.const_data_ptr<float>();
  float* out = mixed.data_ptr<float>();
  const float* biases = bias.defined() ? bias.const_data_ptr<float>() + bias.size(1) / 2 : nullptr;
  parallel_for((offsets.size() - 1) * heads, [&](size_t task) {
    const size_t sequence = task / heads;
    const size_t column = task % heads * head_width;
    const size_t first = offsets[sequence];
    const size_t length = offsets[sequence + 1] - first;
    run(cpu::HeadView{.queries = all + first * 3 * width + column,
                      .mixed = out + (first_only ? sequence : first) * width + column,
                      .model_width = width,
                      .width = head_width,
                      .query_rows = first_only ? 1 : length,
                      .key_rows = length,
                      .causal = attention == Attention::causal,
                      .bias = biases != nullptr ? biases + task % heads * bias.size(1) : nullptr});
  });
}

// libtorch's own makes a call to oneDNN for every small block, and takes longer than all the products.
struct UnpaddedAttention : torch::autograd::Function<UnpaddedAttention> {
  using Context = torch::autograd::AutogradContext;

  static Tensor forward(Context* context, const Tensor& projected, const std::vector<int64_t>& offsets,
                        int64_t heads, Attention attention) {
    context->save_for_backward({projected});
    context->saved_data = {
        {"offsets", offsets}, {"heads", heads}, {"attention", static_cast<int64_t>(attention)}};
    return attend_unpadded(projected, offsets, heads, attention, {}, cpu::attend_head);
  }

  static std::vector<Tensor> backward(Context* context, const std::vector<Tensor>& gradients) {
    const Tensor projected = context->get_saved_variables()[0];
    const Tensor result = at::zeros(projected.sizes());
    const float* inputs = projected.const_data_ptr<float>();
    float* outputs = result.data_ptr<float>();
    auto& saved = context->saved_data;
    for_each_head(projected, gradients[0].contiguous(), saved["offsets"].toIntVector(),
                  saved["heads"].toInt(), static_cast<Attention>(saved["attention"].toInt()), {},
                  [&](const cpu::HeadView& head) {
                    cpu::attend_head_backward(head, outputs + (head.queries - inputs));
                  });
    return {result, {}, {}, {}};
  }
};

class TrainingKernels final : public Kernels {
 public:
  std::unique_ptr<Linear> linear(std::vector<Tensor> weights, std::vector<Tensor> biases) const override {
    return products_->linear(std::move(weights), std::move(biases));
  }

  std::unique_ptr<VocabularyHead> vocabulary_head(const Tensor& embeddings) const override {
    return products_->vocabulary_head(embeddings);
  }

  Tensor attend(const Tensor& projected, const Batch& batch, int64_t heads, Attention attention,
                const Tensor& bias) const override {
    if (bias.defined())
      return products_->attend(projected, batch, heads, attention, bias);  // For its gradient.
    return UnpaddedAttention::apply(projected.to(at::kFloat), batch.offsets, heads, attention);
  }

  Tensor recall(const Tensor& queries, const Tensor& memory, std::span<const Reach> reaches, int64_t heads,
                const Tensor& bias) const override {
    return products_->recall(queries, memory, reaches, heads, bias);
  }

 private:
  std::shared_ptr<const Kernels> products_ = float_kernels(cpu::has_bf16() ? at::kBFloat16 : at::kFloat);
};

}  // namespace

Tensor attend_unpadded(const Tensor& projected, const std::vector<int64_t>& offsets, int64_t heads,
                       Attention attention, const Tensor& bias, void (*attend_head)(const cpu::HeadView&)) {
  const bool first_only = attention == Attention::first_token;
  Tensor mixed = at::empty({first_only ? std::ssize(offsets) - 1 : projected.size(0), projected.size(1) / 3});
  if (!first_only) mixed.slice(0, offsets.back()).zero_();  // Filler rows.
  for_each_head(projected, mixed, offsets, heads, attention, bias, attend_head);
  return mixed;
}

std::shared_ptr<const Kernels> tuned_training_kernels() { return std::make_shared<TrainingKernels>(); }

}  // namespace detect::nn
