#include "detect/base/options.hpp"

#include "support/scratch.hpp"

namespace detect::test {

struct Example {
  int epochs = 3;
  double learning_rate = 0.1;
};
DETECT_JSON_FIELDS(Example, epochs, learning_rate)

TEST(Options, KeepDefaultsAndTakeSettings) {
  Json config = Json::object();
  apply_setting(config, "options.learning_rate=2");
  const auto parsed = parse_options<Example>(config["options"], "options");
  EXPECT_EQ(parsed.epochs, 3);
  EXPECT_EQ(parsed.learning_rate, 2);
}

TEST(Options, SuggestTheNearestKey) {
  const auto parse = [] { parse_options<Example>({{"lerning_rate", 1}}, "options"); };
  EXPECT_THAT(parse, fails_with<UsageError>("did you mean \"learning_rate\""));
}

TEST(Options, RefuseNumbersThatWouldBeChanged) {
  for (const Json& value : {Json(2.5), Json(-1), Json(1e12), Json(5000000000), Json("3")}) {
    const auto parse = [&] { parse_options<Example>({{"epochs", value}}, "options"); };
    EXPECT_THAT(parse, fails_with<UsageError>("options.epochs"));
  }
}

TEST(ReadJson, TakesCommentsAndNamesABrokenLine) {
  const Scratch scratch;
  EXPECT_EQ(read_json(scratch.write("a.json", "// why\n{\"a\": 1}"))["a"], 1);
  EXPECT_THAT([&] { read_json(scratch.write("b.json", "{\n\"a\" 1}")); }, fails_with("line 2"));
  EXPECT_THAT([&] { read_json(scratch.write("c.json", std::string(100000, '['))); }, fails_with("nested"));
}

}  // namespace detect::test
