#include "detect/store/safetensors.hpp"

#include "support/scratch.hpp"

namespace detect::test {

TEST(Safetensors, QuantizedRowsComeBackWithinHalfALevel) {
  const Scratch scratch;
  const std::vector<float> values{0.001, -0.0004, 0.0007, 300, -20, 1, 0, 0, 0};
  store::TensorWriter writer;
  writer.add_quantized("matrix", values, 3);
  writer.write(scratch / "file");
  const auto found = store::TensorFile(scratch / "file").dequantized("matrix");
  ASSERT_EQ(found.size(), values.size());
  for (size_t i = 0; i < values.size(); ++i) EXPECT_NEAR(found[i], values[i], values[i / 3 * 3] / 254);
}

TEST(Safetensors, EveryCutIsRefused) {
  const Scratch scratch;
  store::TensorWriter writer;
  writer.add("numbers", std::vector<float>{1, 2, 3});
  writer.write(scratch / "file");
  const std::string whole = read_file(scratch / "file");
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT([&] { store::TensorFile{scratch.write("cut", whole.substr(0, size))}; },
                fails_with("is damaged"));
  }
}

TEST(Safetensors, AShapeMustMatchItsBytes) {
  const Scratch scratch;
  for (const std::string shape : {"[2]", "[-1,-1]", "[4611686018427387905]"}) {
    const std::string header = R"({"a":{"dtype":"F32","data_offsets":[0,4],"shape":)" + shape + "}}";
    const std::string bytes = static_cast<char>(header.size()) + std::string(7, '\0') + header + "1234";
    EXPECT_THAT([&] { store::TensorFile{scratch.write("file", bytes)}; }, fails_with("shape does not match"));
  }
}

}  // namespace detect::test
