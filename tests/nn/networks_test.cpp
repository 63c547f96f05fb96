#include <c10/core/CPUAllocator.h>

#include "detect/nn/classifier.hpp"
#include "detect/nn/runtime.hpp"
#include "detect/store/safetensors.hpp"
#include "support/fixtures.hpp"

namespace detect::test {

using testing::FloatNear, testing::Pointwise;

// Makes libtorch fail for large tensors as it does on a full GPU.
class ScarceMemory final : public c10::Allocator {
 public:
  ScarceMemory() { c10::SetCPUAllocator(this); }
  ~ScarceMemory() override { c10::SetCPUAllocator(plain_); }

  c10::DataPtr allocate(size_t bytes) override {
    refusals += bytes > most ? 1 : 0;
    TORCH_CHECK_WITH(OutOfMemoryError, bytes <= most, "out of memory");
    return plain_->allocate(bytes);
  }
  c10::DeleterFnPtr raw_deleter() const override { return plain_->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t count) const override {
    default_copy_data(to, from, count);
  }

  size_t most = SIZE_MAX;
  size_t refusals = 0;

 private:
  c10::Allocator* plain_ = c10::GetCPUAllocator();
};

class Encoders : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<nn::Classifier> load(const std::string& precision) const {
    return nn::load_classifier(folder, {"cpu", precision}, sequences[2]);
  }
  std::unique_ptr<nn::Trainer> trainer(const std::string& precision, int frozen_layers = 0) const {
    return nn::load_trainer(folder, {"cpu", precision}, sequences[2],
                            {GetParam() == "bert" ? 1 : 2, frozen_layers, 0, 0.5});
  }
  std::vector<float> three_losses(nn::Trainer& trainer) const {
    std::vector<float> losses(3);
    for (size_t step = 0; step < losses.size(); ++step)
      losses[step] = trainer.step(step, sequences, {0, 1, 0, 1, 0, 1}, 0.003);
    return losses;
  }
  std::vector<float> expected(const std::string& key) const { return outputs[key]; }

  const fs::path folder = fixture(GetParam());
  const Json outputs = read_json(folder / "outputs.json");
  const std::vector<nn::Sequence> sequences = outputs["sequences"];
};

TEST_P(Encoders, AgreeWithTransformers) {
  EXPECT_THAT(load("fp32")->logits(sequences), Pointwise(FloatNear(1e-5), expected("logits")));
  EXPECT_THAT(load("bf16")->logits(sequences), Pointwise(FloatNear(0.03), expected("logits")));
}

TEST_P(Encoders, Int8IsCloseAndIgnoresNeighboursAndThreads) {
  nn::set_threads(3);
  const auto together = load("int8")->logits(sequences);
  EXPECT_THAT(together, Pointwise(FloatNear(0.04), expected("logits")));
  nn::set_threads(1);
  const auto classifier = load("int8");
  for (size_t i = 0; i < sequences.size(); ++i)
    EXPECT_NEAR(classifier->logits({&sequences[i], 1})[0], together[i], 1e-5);
}

TEST_P(Encoders, Int8GivesTheSameWhenEachThreadHasItsOwnBatches) {
  nn::set_threads(2);
  const auto classifier = load("int8");
  const auto few = classifier->logits(sequences);
  std::vector<nn::Sequence> many(100 * sequences.size());
  for (size_t i = 0; i < many.size(); ++i) many[i] = sequences[i % sequences.size()];
  const auto found = classifier->logits(many);
  for (size_t i = 0; i < many.size(); ++i) ASSERT_NEAR(found[i], few[i % few.size()], 1e-5);
}

TEST_P(Encoders, BatchesShrinkWhenMemoryRunsOut) {
  std::vector<nn::Sequence> many;
  std::vector<float> machine;
  for (size_t i = 0; i < 120; ++i) {
    many.push_back(sequences[i % sequences.size()]);
    machine.push_back(i % 2);
  }
  static ScarceMemory memory;  // Tensors name their allocator for as long as they live.
  const auto run = [&](size_t most_bytes) {
    const auto trained = trainer("fp32");
    memory.most = most_bytes;
    std::vector<float> found = trained->logits(many);
    for (size_t step = 0; step < 3; ++step) found.push_back(trained->step(step, many, machine, 0.003));
    memory.most = SIZE_MAX;
    return found;
  };
  const auto expected = run(SIZE_MAX);
  memory.refusals = 0;
  EXPECT_THAT(run(200'000), Pointwise(FloatNear(1e-4), expected));
  EXPECT_GE(memory.refusals, 2);
}

TEST_P(Encoders, TrainAsPyTorchDoes) {
  EXPECT_THAT(three_losses(*trainer("fp32")), Pointwise(FloatNear(1e-4), expected("losses")));
  EXPECT_THAT(three_losses(*trainer("int8")), Pointwise(FloatNear(0.01), expected("losses")));
}

TEST_P(Encoders, FrozenLayersStayAndTheRestAreSaved) {
  const Scratch scratch;
  const auto trained = trainer("int8", 1);
  three_losses(*trained);
  trained->save(scratch.path(), false);
  const store::TensorFile before(folder / "model.safetensors");
  const store::TensorFile after(scratch / "model.safetensors");
  const std::string layers = GetParam() == "bert" ? "bert.encoder.layer." : "roberta.encoder.layer.";
  EXPECT_EQ(before.at(layers + "0.output.dense.weight").bytes,
            after.at(layers + "0.output.dense.weight").bytes);
  EXPECT_NE(before.at(layers + "1.output.dense.weight").bytes,
            after.at(layers + "1.output.dense.weight").bytes);
  trained->save(scratch.path(), true);
  EXPECT_THAT(nn::load_classifier(scratch.path(), {"cpu", "fp32"}, sequences[2])->logits(sequences),
              Pointwise(FloatNear(0.05), trained->logits(sequences)));
}

INSTANTIATE_TEST_SUITE_P(Families, Encoders, testing::Values("bert", "roberta", "xlm-roberta"));

}  // namespace detect::test
