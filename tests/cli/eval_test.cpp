#include "cli/command_line.hpp"

namespace detect::test {

using Eval = CommandLine;
using Fuse = CommandLine;

TEST_F(Eval, AgreesWithScikitLearn) {
  const Json data = reference("scored.json");
  std::vector<Json> scores;
  std::vector<Json> labels;
  for (size_t i = 0; i < data["scores"].size(); ++i) {
    scores.insert(scores.begin(), Json{{"id", i}, {"score", data["scores"][i]}});
    labels.push_back({{"id", i}, {"label", data["machine"][i] == true ? "machine" : "human"}});
  }
  write_lines("scores.jsonl", scores);
  write_lines("labels.jsonl", labels);
  const Json found =
      Json::parse(succeed("eval --scores scores.jsonl --threshold 1 --format json labels.jsonl").out);
  for (const auto& [name, value] : data["metrics_above_1"].items())
    EXPECT_NEAR(found["overall"][name], value, 1e-12) << name;
}

TEST_F(Eval, CountsWhatItCannotMeasure) {
  write_lines("scores.jsonl", {{{"id", "a"}, {"score", 1}, {"verdict", "inconclusive"}},
                               {{"id", "b"}, {"score", 2}, {"verdict", "likely_machine"}},
                               {{"id", "c"}, {"status", "too_short"}},
                               {{"id", "d"}, {"score", 0}, {"verdict", "likely_machine"}}});
  write_lines("labels.jsonl", {{{"id", "a"}, {"label", "human"}, {"domain", "news"}},
                               {{"id", "b"}, {"label", "machine"}, {"domain", "essay"}},
                               {{"id", "c"}, {"label", "human"}},
                               {{"id", "d"}, {"label", "mixed"}},
                               {{"id", "e"}, {"label", "human"}}});
  const Json found = Json::parse(succeed("eval --scores scores.jsonl --format json labels.jsonl").out);
  EXPECT_EQ(found["overall"]["unscored"], (Json{{"missing", 1}, {"too_short", 1}}));
  EXPECT_EQ(found["overall"]["accuracy"], 1);
  EXPECT_EQ(found["overall"]["mixed_flagged"], 1);
  EXPECT_EQ(found["by"]["domain"]["news"]["fpr"], 0);
  EXPECT_TRUE(found["by"]["domain"]["news"]["auroc"].is_null());
  EXPECT_THAT(succeed("eval --scores scores.jsonl labels.jsonl").out,
              testing::AllOf(HasSubstr("n/a"), HasSubstr("1 missing, 1 too_short")));
  expect_error("eval --scores scores.jsonl labels.jsonl labels.jsonl", 1, "appears twice");
  expect_error("eval --scores labels.jsonl labels.jsonl", 1, "labels.jsonl:1");
}

TEST_F(Fuse, RepeatsSupportNoBound) {
  std::vector<Json> rows(800);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = {{"id", i}, {"text", std::to_string(i % 60)}, {"probability", i % 2}, {"label", i % 2}};
  write_lines("rows.jsonl", rows);
  EXPECT_THAT(succeed("fuse --data rows.jsonl rows.jsonl").err, HasSubstr("30 human validation texts"));
}

TEST_F(Fuse, ChoosesWeightsOnTheTextsThatItIsToldTo) {
  std::vector<Json> rows(40);
  for (const size_t member : {0, 1}) {  // Each is right on one source, and wrong on the other.
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i] = {{"id", i},
                 {"label", i % 2},
                 {"source", i / 20},
                 {"probability", (i % 2 == 1) == (i / 20 == member) ? 0.9 : 0.1}};
    }
    write_lines(std::to_string(member) + ".jsonl", rows);
  }
  for (const std::string source : {"0", "1"}) {
    const Outcome outcome =
        succeed("fuse --data 0.jsonl --set 'options.where.source=[\"" + source + "\"]' 0.jsonl 1.jsonl");
    EXPECT_GE(Json::parse(outcome.out)["weights"][source], 0.5);
    EXPECT_EQ(Json::parse(outcome.out)["objective"]["f1"], 1);
  }
}

TEST_F(Fuse, FindsThePapersWeightsInScoreFiles) {
  const Json data = reference("simplex.json");
  std::vector<Json> rows(data["machine"].size());
  for (size_t member = 0; member < 3; ++member) {
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = {{"id", i},
                 {"probability", data["probabilities"][i][member]},
                 {"label", data["machine"][i] == true ? 1 : 0}};
    write_lines(std::to_string(member) + ".jsonl", rows);
  }
  const Outcome outcome = succeed("fuse --data 0.jsonl 0.jsonl 1.jsonl 2.jsonl");
  const Json found = Json::parse(outcome.out);
  for (size_t member = 0; member < 3; ++member)
    EXPECT_EQ(found["weights"][std::to_string(member)], data["weights"][member]);
  EXPECT_NEAR(found["objective"]["f1"], data["f1"], 1e-12);
  EXPECT_THAT(outcome.err, HasSubstr("takes 299"));
  expect_error("fuse --data 0.jsonl --out fused 0.jsonl 1.jsonl", 2, "all bundles");
}

}  // namespace detect::test
