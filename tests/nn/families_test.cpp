#include "detect/nn/classifier.hpp"
#include "detect/nn/language_model.hpp"
#include "nn/core/network.hpp"
#include "nn/core/optimizer.hpp"
#include "nn/model_config.hpp"
#include "nn/weights.hpp"
#include "support/fixtures.hpp"

namespace detect::test {

using testing::FloatNear, testing::Pointwise;

class Families : public testing::TestWithParam<std::string> {
 protected:
  const fs::path folder = fixture("families") / GetParam();
  const Json outputs = read_json(folder / "outputs.json");
  const std::vector<nn::Sequence> sequences = outputs["sequences"];
  const std::vector<float> logits = outputs["logits"];
  const std::vector<float> labels{0, 1, 0, 1};
};

TEST_P(Families, AgreeWithTransformers) {
  for (const auto& [precision, tolerance] : {std::pair{"fp32", 1e-4F}, {"bf16", 0.1F}, {"int8", 0.15F}})
    EXPECT_THAT(nn::load_classifier(folder, {"cpu", precision}, sequences[2])->logits(sequences),
                Pointwise(FloatNear(tolerance), logits))
        << precision;
}

TEST_P(Families, HaveTheGradientsOfTransformers) {
  nn::Parameters parameters;
  const nn::Builder builder{nn::Weights(folder), nn::float_kernels(at::kFloat), at::kCPU, &parameters, true};
  const nn::ClassifierNetwork network(nn::read_encoder_config(folder), {builder, builder}, builder);
  at::binary_cross_entropy_with_logits(nn::machine_logit(network.logits({sequences, at::kCPU})),
                                       nn::to_tensor(labels, at::kCPU))
      .backward();
  const nn::Weights gradients(folder / "gradients.safetensors");
  for (const auto& [name, parameter] : parameters) {
    const nn::Tensor expected = gradients(name, parameter.sizes());
    EXPECT_LE((parameter.grad() - expected).abs().max().item<float>(),
              1e-6 + 1e-3 * expected.abs().max().item<float>())
        << name;
  }
}

TEST_P(Families, LearnOnTheTunedPathAndAreSaved) {
  for (const bool linear_head : {false, true}) {
    const auto trainer = nn::load_trainer(folder, {"cpu", "int8"}, sequences[2],
                                          {.labels = 2, .frozen_layers = 1, .linear_head = linear_head});
    const double first = trainer->step(0, sequences, labels, 0.004);
    if (!linear_head) {
      EXPECT_NEAR(first, outputs["loss"], 0.05);
    }
    for (int step = 1; step < 30; ++step) trainer->step(step, sequences, labels, 0.004);
    EXPECT_LT(trainer->step(30, sequences, labels, 0), 0.7 * first);
    const auto learnt = trainer->logits(sequences);
    const Scratch scratch;
    trainer->save(scratch.path(), true);
    EXPECT_THAT(nn::load_classifier(scratch.path(), {"cpu", "fp32"}, sequences[2])->logits(sequences),
                Pointwise(FloatNear(0.1F * std::max(1.F, std::ranges::max(learnt))), learnt));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Families,
                         testing::Values("bart", "bert", "deberta", "deberta-v3", "distilbert", "electra",
                                         "gpt2", "llama", "mobilebert", "modernbert", "roberta", "twhin-bert",
                                         "xlnet"));

void expect_tokens_within(const fs::path& folder, const std::string& precision, double tolerance) {
  const Json outputs = read_json(folder / "outputs.json");
  const std::vector<nn::Sequence> sequences = outputs["sequences"];
  const auto found = nn::load_language_model(folder, {"cpu", precision}, sequences[2])
                         ->read(sequences, std::array<size_t, 1>{1});
  for (size_t i = 0; i < sequences.size(); ++i) {
    ASSERT_EQ(found[i].tokens.size(), outputs["tokens"][i].size());
    for (size_t j = 0; j < found[i].tokens.size(); ++j) {
      const std::vector<double> expected = outputs["tokens"][i][j];
      const auto [log_probability, rank, mean, variance] = found[i].tokens[j];
      ASSERT_NEAR(log_probability, expected[0], tolerance);
      ASSERT_NEAR(rank, expected[1], 500 * tolerance);
      ASSERT_NEAR(mean, expected[2], tolerance);
      ASSERT_NEAR(variance, expected[3], 2 * tolerance);
    }
  }
  if (outputs.contains("states")) {
    EXPECT_THAT(found[1].states,
                Pointwise(FloatNear(5 * tolerance), outputs["states"].get<std::vector<float>>()));
  }
}

TEST(LanguageModels, AgreeWithTransformers) {
  for (const char* model : {"gpt2", "families/llama3-lm", "families/qwen2-lm"})
    expect_tokens_within(fixture(model), "fp32", 1e-4);
}

TEST(LanguageModels, Int8IsClose) {
  expect_tokens_within(fixture("gpt2"), "int8", 0.15);
  for (const char* model : {"families/llama3-lm", "families/qwen2-lm"})
    expect_tokens_within(fixture(model), "int8", 0.5);
}

TEST(Networks, NameAnArchitectureThatTheyCannotRun) {
  EXPECT_THAT([] { nn::load_classifier(fixture("t5"), {"cpu", "fp32"}, {1}); },
              fails_with("architecture t5"));
  EXPECT_THAT([] { nn::load_language_model(fixture("bert"), {"cpu", "fp32"}, {1}); },
              fails_with("architecture bert"));
}

TEST(Ranking, AddsTheLossOfMachinesBelowTheHighestHumans) {
  const nn::Tensor odds = nn::to_tensor<float>({1, 1, 1, -2}, at::kCPU).view({4, 1});
  const auto loss = [&](double weight) {
    return nn::training_loss(odds, nn::to_tensor<float>({0, 0, 1, 1}, at::kCPU), weight).item<double>();
  };
  EXPECT_NEAR(loss(2) - loss(0), std::log(2) + std::log1p(std::exp(3)), 1e-5);
}

}  // namespace detect::test
