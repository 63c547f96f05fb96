#include <format>

#include "cli/command_line.hpp"

namespace detect::test {

class Methods : public CommandLine {
 protected:
  void SetUp() override {
    link("configs", source_path("configs"));
    for (const char* model : {"bert", "roberta", "t5"}) link(model, fixture(model));
    write_labelled("train.jsonl", 300, 1);
  }
  void train_encoder(const std::string& more) const {
    succeed(
        "train configs/encoder.json --data train.jsonl --set options.base=bert --set "
        "options.learning_rate=0.004 --set options.frozen_layers=0 " +
        more);
  }
  double auroc(const std::string& model) const {
    write_labelled("test.jsonl", 100, 2);
    return Json::parse(succeed("eval --format json test.jsonl --model " + model).out)["overall"]["auroc"];
  }
  Json manifest(const std::string& bundle) const { return read_json(scratch / bundle / "manifest.json"); }
};

TEST_F(Methods, APublishedClassifierScoresAsTransformersDoes) {
  const Json outputs = reference("roberta/outputs.json");
  write_lines("text.jsonl", {{{"text", outputs["texts"][1]}}});
  const auto score = [&](const std::string& model) {
    return succeed("score --precision fp32 text.jsonl --model " + model).rows().at(0)["score"].get<double>();
  };
  expect_error("score text.jsonl --model roberta", 2, "say which one means machine");
  EXPECT_NEAR(score("roberta:1"), outputs["logits"][1], 1e-4);
  shell("cp -rL roberta named");
  Json config = reference("roberta/config.json");
  config["id2label"] = {{"0", "Fake"}, {"1", "Real"}};
  write_json(scratch / "named/config.json", config);
  EXPECT_NEAR(-score("named"), outputs["logits"][1], 1e-4);
  expect_error("score text.jsonl --model named --report report", 2, "calibrate");
  expect_error("score text.jsonl --model t5", 1, "the architecture t5 is not supported");
  expect_error("score text.jsonl --model owner/name", 1, "HF_HUB_OFFLINE");
  expect_error("score text.jsonl --model named/typo", 2, "there is no model");
}

TEST_F(Methods, AnEncoderThatLabelsTokensFindsWhereTheWriterChanges) {
  const auto repeated = [](const std::string& sentence, size_t times) {
    std::string text;
    while (times-- > 0) text += sentence;
    return text;
  };
  const std::array<std::string, 2> styles{"We ran to it and got on. ", "Such is a new era of use. "};
  std::vector<Json> rows(120);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = {{"text", repeated(styles[i % 2], 9) + std::to_string(i)}, {"label", i % 2}};
  write_lines("train.jsonl", rows);
  train_encoder(
      "--out spans --set options.per_token=true --set options.splice_share=0.7 --set options.epochs=20 --set "
      "options.patience=20 --set options.max_tokens=128");
  const std::string opening = repeated(styles[0], 10);
  write_lines("mixed.jsonl",
              {{{"text", opening + repeated(styles[1], 6) + opening}}, {{"text", opening + opening}}});
  const auto found = succeed("score --model spans mixed.jsonl").rows();
  const Json passages = found.at(0)["passages"];
  ASSERT_EQ(passages.size(), 3);
  EXPECT_EQ(passages[1]["start"], opening.size());
  EXPECT_EQ(passages[1]["end"], opening.size() + 6 * styles[1].size() - 1);
  EXPECT_EQ(passages[1]["verdict"], "likely_machine");
  EXPECT_NE(passages[0]["verdict"], "likely_machine");
  EXPECT_EQ(found[0]["verdict"], "inconclusive");
  EXPECT_EQ(found.at(1)["passages"].size(), 1);
}

TEST_F(Methods, AStudentFollowsItsTeacherAndInheritsWhatThatHasSeen) {
  shell(
      R"(sed 's/"label":0/"label":2/; s/"label":1/"label":0/; s/"label":2/"label":1/' train.jsonl > swapped.jsonl)");
  write_labelled("taught.jsonl", 300, 3);
  succeed("train configs/tfidf_svm.json --data taught.jsonl --out teacher");
  fs::rename(scratch / "swapped.jsonl", scratch / "train.jsonl");
  train_encoder(
      "--out student --set distill.model=teacher --set distill.share=1 --set options.epochs=1 --set "
      "data.crops=1600 --set preprocessing.min_words=50 --set calibration=none");
  EXPECT_GT(auroc("student"), 0.8);
  expect_error("eval --model student taught.jsonl", 1, "fitted on");
}

TEST_F(Methods, AugmentationAndHardNegativesChangeWhatIsLearnt) {
  const std::string svm =
      "train configs/tfidf_svm.json --data train.jsonl --set data.crops=400 --set "
      "preprocessing.min_words=40 ";
  succeed(svm + "--out plain");
  EXPECT_THAT(succeed(svm + R"(--out augmented --set 'augment={"share":1,"attacks":{"homoglyph":{}}}')").err,
              testing::ContainsRegex("on 4[0-9][0-9] texts"));
  succeed("perturb --attack homoglyph --out attacked.jsonl train.jsonl");
  shell("grep homoglyph attacked.jsonl > test.jsonl");
  const auto accuracy = [&](const std::string& model) {
    return Json::parse(
               succeed("eval --allow-fitted --threshold 0.5 --format json test.jsonl --model " + model)
                   .out)["overall"]["accuracy"]
        .get<double>();
  };
  EXPECT_GT(accuracy("augmented"), accuracy("plain") + 0.1);
  succeed(svm + "--out mined --set hard_negatives.model=plain --set hard_negatives.weight=30");
  EXPECT_NE(manifest("mined")["files"], manifest("plain")["files"]);
  EXPECT_GT(auroc("mined"), 0.9);
}

TEST_F(Methods, AdaptingCatchesANewStyleAndFlagsNoMorePeople) {
  write_labelled("train.jsonl", 260, 1);
  succeed(
      "train configs/adapt.json --data train.jsonl --out adapted --set options.model=lite --set "
      "data.crops=320 --set options.encoder.frozen_layers=10 --set options.encoder.learning_rate=5e-4 --set "
      "data.validation_share=0.4");
  const Json adapted = manifest("adapted")["adapted"];
  EXPECT_LE(adapted["flagged_now"]["human"], adapted["flagged_before"]["human"]);
  EXPECT_GT(auroc("adapted"), auroc("lite"));
  write_labelled("train.jsonl", 40, 1);
  expect_error("train configs/adapt.json --data train.jsonl --out adapted", 1, "it takes 30");
}

TEST_F(Methods, AStackerThatMemorizesGetsThresholdsFromOtherTexts) {
  for (const std::string kind : {"tfidf_svm", "stylometry"})
    succeed(std::format("train configs/{0}.json --data train.jsonl --out {0}", kind));
  write_labelled("validation.jsonl", 600, 3);
  const std::string fuse =
      "fuse --link --data validation.jsonl tfidf_svm stylometry --set options.method=stacking --out ";
  succeed(fuse + "boosted --set options.learner=xgboost");
  EXPECT_NEAR(manifest("boosted")["validation"]["human"].get<double>(), 150, 30);
  EXPECT_GT(auroc("boosted"), 0.9);
  expect_error(fuse + "stylometry", 2, "would replace");
  expect_error("calibrate --model boosted --out stylometry validation.jsonl", 2, "would replace");
}

TEST_F(Methods, AProbeLearnsFromAFrozenModelInAnyPrecision) {
  link("gpt2", fixture("gpt2"));
  const std::string train =
      "train configs/probe.json --data train.jsonl --set options.base=gpt2 --set options.epochs=10 --set "
      "options.units=32 ";
  expect_error(train + "--out probe", 2, "at most 2");
  succeed(train + "--set options.layers=1 --out probe");
  EXPECT_GT(auroc("probe"), 0.75);
  succeed(train +
          "--set options.layers=1 --set options.start=probe --set options.learning_rate=1e-9 --seed 2 --out "
          "more");
  EXPECT_NEAR(auroc("more"), auroc("probe"), 0.01);
  succeed(train + "--set options.layers=1 --set options.hard_share=0.3 --out wary");
  EXPECT_GT(manifest("wary")["calibration"]["intercept"],
            manifest("probe")["calibration"]["intercept"]);  // It leans to human.
  write_lines("odd.jsonl", {{{"text", "a"}}});
  const auto exact = succeed("score --model probe --precision fp32 test.jsonl odd.jsonl").rows();
  const auto quick = succeed("score --model probe test.jsonl").rows();
  EXPECT_EQ(exact.back()["status"], "too_short");
  for (size_t i = 0; i < quick.size(); ++i)
    EXPECT_NEAR(quick[i]["probability"], exact.at(i)["probability"], 0.1);
  EXPECT_NEAR(succeed("score --model probe test.jsonl --shard 100/100 --threads 1").rows().at(0)["score"],
              quick.back()["score"], 1e-5);
}

TEST_F(Methods, ACascadeSkipsAMemberAndKeepsItsBound) {
  for (const std::string kind : {"tfidf_svm", "stylometry"})
    succeed(std::format("train configs/{0}.json --data train.jsonl --out {0}", kind));
  write_labelled("validation.jsonl", 1000, 3);
  const std::string fuse =
      R"(fuse --data validation.jsonl tfidf_svm stylometry --set options.method=average --set options.space=logit --out both --set )";
  succeed(fuse + R"('options.cascade.members=["tfidf_svm"]')");
  const auto rows = succeed("score --model both validation.jsonl").rows();
  const auto full = succeed("score --model both --all-members validation.jsonl").rows();
  size_t skipped = 0;
  size_t changed = 0;
  size_t false_flags = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    ASSERT_TRUE(full.at(i)["branches"]["tfidf_svm"]["score"].is_number());
    const bool skips = rows[i]["branches"]["tfidf_svm"]["score"].is_null();
    EXPECT_EQ(rows[i]["score"] != full[i]["score"], skips);
    skipped += skips;
    changed += (rows[i]["verdict"] == "likely_machine") != (full[i]["verdict"] == "likely_machine");
    false_flags += i % 2 == 0 && rows[i]["verdict"] == "likely_machine";
  }
  EXPECT_GT(skipped, 100);
  EXPECT_NEAR(1000.0 - skipped, 1000 * manifest("both")["fitted"]["cascade"]["open_share"].get<double>(),
              1.5);
  EXPECT_LE(changed, 10);
  EXPECT_LE(false_flags, 1);  // Of 500, no more may lie above a threshold that bounds 1%.
  expect_error(fuse + R"('options.cascade.members=["svm"]')", 2, "in the cascade");
  expect_error(fuse + R"('options.cascade.members=["tfidf_svm","stylometry"]')", 2, "fewer than all");
}

TEST_F(Methods, SavingAFusionNeverReplacesItsMember) {
  for (const std::string name : {"both", "other"})
    succeed("train configs/tfidf_svm.json --data train.jsonl --out out/bundles/" + name);
  write_labelled("fresh.jsonl", 300, 5);
  scratch.write(
      "config.json",
      R"({"data": {"paths": ["fresh.jsonl"]}, "save": ["both"], "fusions": {"both": {"members": ["a", "b"]}},
    "detectors": {"a": {"model": "out/bundles/both"}, "b": {"model": "out/bundles/other"}}})");
  EXPECT_EQ(detect("eval config.json --out out").code, 2);
  EXPECT_EQ(manifest("out/bundles/both")["kind"], "tfidf_svm");
}

TEST_F(Methods, ModelsAttackTheSameWayEachTime) {
  const std::string text = "They all went home now. Libraries have a public role.";
  write_lines("text.jsonl", {{{"text", text}, {"group", "g"}}});
  link("masked", fixture("masked-bert"));
  for (const std::string attack :
       {"synonym --set options.base=masked",
        "paraphrase --set options.base=t5 --set options.prompt= --set options.top_k=0"}) {
    const std::string command = "perturb text.jsonl -k 20 --set options.strength=1 --attack " + attack;
    const auto rows = succeed(command).rows();
    EXPECT_EQ(succeed(command + " --threads 1").rows(), rows);
    EXPECT_TRUE(std::ranges::any_of(rows, [&](const Json& row) { return row["text"] != text; })) << attack;
    EXPECT_EQ(rows.at(1)["group"], "g");
    EXPECT_EQ(succeed(command + " --set options.strength=0").rows().at(1)["text"], text);
  }
}

}  // namespace detect::test
