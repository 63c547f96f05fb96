#include <format>

#include "cli/command_line.hpp"
#include "support/local_server.hpp"

namespace detect::test {

class Scale : public CommandLine {
 protected:
  void SetUp() override {
    link("configs", source_path("configs"));
    write_labelled("train.jsonl", 200, 1);
  }
  void train_svm() const { succeed("train configs/tfidf_svm.json --data train.jsonl --out svm"); }
  std::string file(const std::string& name) const { return read_file(scratch / name); }
  static std::string free_address() {
    const LocalServer server([](const std::string&) { return ""; });
    return server.url().substr(std::strlen("http://"));
  }
};

TEST_F(Scale, ShardsEndToEndAreTheWholeRun) {
  train_svm();
  write_labelled("inputs/a.jsonl", 7, 2);
  scratch.write("inputs/b.html", "<p>A page that pandoc converts.</p>");
  scratch.write("inputs/c.jsonl", "{broken\n");
  scratch.write("inputs/d.txt", "A last essay.");
  for (const auto& [command, extension] : {std::pair{"score --model svm", "jsonl"},
                                           {"score --model svm", "csv"},
                                           {"perturb --attack case-swap -k 2", "jsonl"}}) {
    EXPECT_EQ(detect(std::format("{} inputs --out whole.{}", command, extension)).code, 3);
    for (const size_t count : {3, 12}) {
      std::string joined;
      for (size_t i = 1; i <= count; ++i) {
        const std::string part = std::format("part.{}", extension);
        EXPECT_THAT(detect(std::format("{} inputs --shard {}/{} --out {}", command, i, count, part)).code,
                    testing::AnyOf(0, 3));
        joined += file(part);
        fs::remove(scratch / part);
      }
      EXPECT_EQ(joined, file(std::format("whole.{}", extension))) << command << " in " << count;
    }
  }
  for (const char* shard : {"0/2", "3/2", "1", "a/b"})
    expect_error(std::format("score --model svm inputs --shard {}", shard), 2, "the first of four is 1/4");
  expect_error("score --model svm typo.jsonl --shard 2/2 --out whole.csv", 1, "no input could be read");
  expect_error("score --model svm - --shard 1/2 </dev/null", 2, "twice");
  expect_error("score --model svm inputs --shard 1/2 --out inputs/part.jsonl", 2, "other shards");
}

TEST_F(Scale, ANetworksShardsAreEqualToTheLastDigit) {
  link("roberta", fixture("roberta"));
  write_labelled("few.jsonl", 40, 2);
  for (const std::string model : {"lite", "roberta:1"}) {
    std::string joined;
    for (const int i : {1, 2, 3})
      joined += succeed(std::format("score few.jsonl --model {0} --shard {1}/3 --threads {1}", model, i)).out;
    EXPECT_TRUE(joined == succeed("score few.jsonl --model " + model).out) << model;
  }
}

TEST_F(Scale, AKillOrAFullDiskLosesAndRepeatsNothing) {
  train_svm();
  write_labelled("many.jsonl", 3000, 2);
  for (const std::string command : {"score --model svm --format csv", "perturb --attack misspelling"}) {
    succeed(command + " many.jsonl --out whole");
    const std::string resume = command + " --threads 1 --resume --out parts ";
    // It is killed while it waits for the rest of its input, and in the middle of a row.
    shell(std::format(
        R"(rm -f pipe; mkfifo pipe; "$DETECT" {} - <pipe & exec 3>pipe; head -n 1500 many.jsonl >&3
      until grep -qs digest parts.partial/resume.json || ! kill -0 $!; do sleep 0.01; done
      kill -9 $!; wait; printf torn >>parts.partial/written)",
        resume));
    ASSERT_FALSE(fs::exists(scratch / "parts"));
    expect_error(resume + "train.jsonl", 2, "are not those that");
    expect_error(resume + "many.jsonl --precision fp32", 2, "another job");
    const Outcome full = shell(std::format(R"(trap '' XFSZ; ulimit -f {}; "$DETECT" {} many.jsonl)",
                                           file("whole").size() * 9 / 10 / 512, resume));
    EXPECT_THAT(full.err, HasSubstr("is the disk full?"));
    EXPECT_THAT(succeed(resume + "many.jsonl").err, HasSubstr("resuming after"));
    EXPECT_TRUE(file("parts") == file("whole")) << command;
    EXPECT_FALSE(fs::exists(scratch / "parts.partial"));
    fs::remove(scratch / "parts");
  }
}

TEST_F(Scale, RunsThatShareACacheLeaveAnExperimentNothingToDo) {
  const std::string run = "eval configs/quick.json --seed 1 --threads 1 --format json ";
  const Outcome shards = shell(std::format(
      R"(for i in 1 2 1; do "$DETECT" {} --shard $i/2 & jobs="$jobs $!"; done; for job in $jobs; do wait $job || exit; done)",
      run));
  ASSERT_EQ(shards.code, 0) << shards.err;
  const Outcome gathered = succeed(run);
  EXPECT_THAT(gathered.err, testing::Not(HasSubstr("training")));
  EXPECT_EQ(gathered.out, succeed(run + "--cache alone").out);
}

TEST_F(Scale, TwoProcessesTrainWhatOneDoes) {
  link("bert", fixture("bert"));
  const std::string train =
      "train configs/encoder.json --data train.jsonl --threads 1 --precision fp32 --set options.base=bert "
      "--set options.frozen_layers=0 "
      "--set options.dropout=0 --set options.epochs=2 --set options.batch_size=13 --set "
      "options.learning_rate=0.002 --set options.quantize=false ";
  const auto together = [&](const std::string& second) {
    return shell(std::format(
        R"("$DETECT" {0} --shard 2/2 {2} --meet {1} & "$DETECT" {0} --shard 1/2 --meet {1} && wait $!)",
        train + "--out two", free_address(), second));
  };
  succeed(train + "--out one");
  const Outcome outcome = together("");
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const auto expected = succeed("score --precision fp32 --model one train.jsonl").rows();
  const auto found = succeed("score --precision fp32 --model two train.jsonl").rows();
  for (size_t i = 0; i < expected.size(); ++i) ASSERT_NEAR(found.at(i)["score"], expected[i]["score"], 1e-3);
  EXPECT_THAT(together("--seed 5").err, HasSubstr("the processes differ"));
  expect_error(train + "--out two --shard 1/2 --meet nowhere", 2, "HOST:PORT");
  expect_error("train configs/tfidf_svm.json --out two --shard 1/2 --meet localhost:1", 2, "encoder");
}

// This stand-in runs each job at once, in the order given. docs/scale.md says what has run on a real Slurm.
TEST_F(Scale, TheSlurmScriptJoinsItsShards) {
  train_svm();
  fs::create_directories(scratch / "bin");
  fs::copy(source_path("scripts/slurm"), scratch / "bin/slurm");
  link("bin/detect", DETECT_BINARY);
  fs::permissions(scratch.write("bin/sbatch", R"sh(#!/usr/bin/env bash
    while [[ $1 == -* ]]; do [[ $1 == --array=* ]] && last=${1##*-}; shift; done
    for i in $(seq "${last:-1}"); do SLURM_ARRAY_TASK_ID=$i "$@" >&2 || exit; done; echo 7)sh"),
                  fs::perms::owner_all);
  const std::string submit =
      R"(PATH=$PWD/bin:$PATH bin/slurm 3 --time=5 score --out 'all $rows.csv' --model svm train.jsonl)";
  const Outcome outcome = shell(submit);
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  succeed("score --model svm train.jsonl --out whole.csv");
  EXPECT_EQ(file("all $rows.csv"), file("whole.csv"));
  EXPECT_THAT(shell(submit).err, HasSubstr("exists"));
}

}  // namespace detect::test
