// Each fast kernel against libtorch's plain one, on every instruction set that this processor has.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "nn/backend.hpp"
#include "nn/core/block.hpp"
#include "nn/cpu/panel.hpp"
#include "nn/cpu/tuned_kernels.hpp"

namespace detect::nn {

class FastKernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    seed_device(at::kCPU, 1);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  static Tensor normal(at::IntArrayRef shape) { return at::empty(shape).normal_(); }
  static double error(const Tensor& found, const Tensor& expected) {
    return ((found - expected).norm() / expected.norm()).item<double>();
  }

  const std::shared_ptr<const Kernels> plain = float_kernels(at::kFloat);
};

TEST_P(FastKernels, Int8ProductsSurviveOutlierChannels) {
  for (const auto activation :
       {Activation::none, Activation::relu, Activation::gelu, Activation::gelu_tanh}) {
    const Tensor weights = normal({77, 403}).t() / 8;
    const Tensor biases = normal({403});
    const Tensor rows = normal({150, 77});
    rows.select(1, 5).mul_(50).add_(500);
    weights.select(1, 5).div_(500);
    const Tensor expected = (*plain->linear({weights}, {biases}))(rows, activation);
    EXPECT_LT(error((*int8_kernels()->linear({weights}, {biases}))(rows, activation), expected), 0.025);
  }
}

TEST_P(FastKernels, Int8ProductsSurviveExamplesThatHardlyVary) {
  const Tensor weights = normal({50, 64});
  const Tensor biases = normal({50});
  const Tensor examples = normal({64}).repeat({20, 1});
  examples.slice(1, 0, 20).add_(normal({20, 20}) * 1e-5);
  const auto product = int8_kernels()->linear({weights}, {biases});
  (*product)(examples, Activation::none);
  const Tensor rows = normal({20, 64});
  EXPECT_LT(error((*product)(rows, Activation::none),
                  (*plain->linear({weights}, {biases}))(rows, Activation::none)),
            0.035);
}

TEST_P(FastKernels, Int8ActivationsAreExact) {
  const Tensor inputs = normal({1000}) * 4;
  for (const auto activation : {Activation::gelu, Activation::gelu_tanh}) {
    const auto apply = [&](const Kernels& kernels) {
      return (*kernels.linear({at::zeros({1000, 4})}, {inputs}))(at::zeros({1, 4}), activation);
    };
    EXPECT_LT((apply(*int8_kernels()) - apply(*plain)).abs().max().item<double>(), 5e-5);
  }
}

TEST_P(FastKernels, Int8HeadGivesTheSameStatistics) {
  const Tensor embeddings = normal({1001, 40}) / 2 + 3;
  const Tensor rows = normal({140, 40});
  const Tensor targets = at::empty({140}, at::kLong).random_(1001);
  const Tensor expected = (*plain->vocabulary_head(embeddings))(rows, targets);
  const Tensor found = (*int8_kernels()->vocabulary_head(embeddings))(rows, targets);
  for (int column = 0; column < 4; ++column)
    EXPECT_LT(error(found.select(1, column), expected.select(1, column)), 0.025) << column;
}

TEST_P(FastKernels, AttentionAndItsGradientsAgree) {
  const std::vector sequences{Sequence(1), Sequence(70), Sequence(13)};
  const Batch batch(sequences, at::kCPU);
  for (const int64_t width : {12, 32, 72}) {
    for (const auto attention : {Attention::full, Attention::causal, Attention::first_token}) {
      const Tensor inputs = normal({84, 6 * width});
      const Tensor upstream = normal({attention == Attention::first_token ? 3 : 84, 2 * width});
      const auto run = [&](const Kernels& kernels) {
        const Tensor projected = inputs.clone().set_requires_grad(true);
        const Tensor mixed = kernels.attend(projected, batch, 2, attention, {});
        mixed.backward(upstream);
        return std::pair(mixed, projected.grad());
      };
      const auto expected = run(*plain);
      const auto found = run(*tuned_training_kernels());
      EXPECT_LT(error(found.first, expected.first), 1e-5);
      EXPECT_LT(error(found.second, expected.second), 1e-5);
    }
  }
}

TEST_P(FastKernels, BiasedAndCachedAttentionAgree) {
  const std::vector sequences{Sequence(1), Sequence(70), Sequence(13)};
  const Batch batch(sequences, at::kCPU);
  const std::vector<Reach> reaches{{0, 1}, {5, 70}, {5, 17}};
  for (const int64_t width : {10, 64}) {
    const Tensor bias = normal({2, 161});
    const Tensor projected = normal({84, 6 * width});
    const Tensor memory = normal({80, 4 * width});
    const auto attend = [&](const Kernels& kernels) {
      return kernels.attend(projected, batch, 2, Attention::full, bias);
    };
    EXPECT_LT(error(attend(*int8_kernels()), attend(*plain)), 1e-3);
    for (const Tensor& given : {bias, Tensor()}) {
      const auto recall = [&](const Kernels& kernels) {
        return kernels.recall(projected.slice(0, 0, 3).slice(1, 0, 2 * width), memory, reaches, 2, given);
      };
      EXPECT_LT(error(recall(*int8_kernels()), recall(*plain)), 1e-5);
    }
  }
}

TEST_P(FastKernels, IntegerAttentionAgreesWhetherFlatOrPeaked) {
  const std::vector sequences{Sequence(1), Sequence(601), Sequence(32), Sequence(13)};
  const Batch batch(sequences, at::kCPU);
  for (const int64_t width : {1, 7, 32, 72, 128}) {
    for (const auto attention : {Attention::full, Attention::causal, Attention::first_token}) {
      // Equal values are the likeliest to overflow a sum.
      for (const Tensor& projected :
           {normal({647, 6 * width}), normal({647, 6 * width}) * 3, at::zeros({647, 6 * width}) - 2})
        EXPECT_LT(error(int8_kernels()->attend(projected, batch, 2, attention, {}),
                        plain->attend(projected, batch, 2, attention, {})),
                  3e-3)
            << width;
    }
  }
}

TEST_P(FastKernels, NormsAgree) {
  const Tensor rows = normal({70, 45}) * 3 + 20;
  for (const LayerNorm& norm : {LayerNorm{normal({45}), normal({45}), 1e-5},
                                LayerNorm{normal({45}), {}, 0.5, LayerNorm::Type::root_mean_square}})
    EXPECT_LT(error(int8_kernels()->normalize(rows, norm), plain->normalize(rows, norm)), 1e-5);
}

TEST(Dropout, DropsItsShareAndKeepsTheMean) {
  seed_device(at::kCPU, 1);
  const Tensor kept = drop_out(at::zeros({50001, 4}) + 1, 0.3);
  EXPECT_THAT(to_vector((kept == 0).to(at::kFloat).mean(0)), testing::Each(testing::FloatNear(0.3, 0.01)));
  EXPECT_NEAR(kept.mean().item<double>(), 1, 0.01);
}

TEST_P(FastKernels, Int8PanelsGiveExactSumsForAnyNumberOfRows) {
  const int limit = cpu::Panel::weight_limit();
  for (const int64_t depth : {30, 200}) {
    const Tensor weights = at::empty({128, depth}, at::kChar).random_(-limit, limit + 1);
    const Tensor levels = at::empty({cpu::Panel::kRows, depth}, at::kByte).random_();
    const Tensor expected = levels.to(at::kInt).mm(weights.to(at::kInt).t());
    const cpu::Panel panel(weights.data_ptr<int8_t>(), 128, depth);
    for (const int64_t rows : {1, 25, 71, 96}) {
      const Tensor sums = at::zeros(expected.sizes(), at::kInt);
      panel.multiply(levels.data_ptr<uint8_t>(), rows, sums.data_ptr<int32_t>());
      EXPECT_TRUE(sums.slice(0, 0, rows).equal(expected.slice(0, 0, rows))) << rows;
    }
  }
}

TEST(Int8Panel, NeverFallsBackOnAGeneralKernel) {
  for (const size_t depth : {384, 3072}) {
    const cpu::Panel panel(std::vector<int8_t>(384 * depth).data(), 384, depth);
    EXPECT_THAT(panel.kernel_name(), testing::Not(testing::ContainsRegex("ref|^gemm")));
  }
}

INSTANTIATE_TEST_SUITE_P(InstructionSets, FastKernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return std::string(hwy::TargetName(info.param)); });

}  // namespace detect::nn
