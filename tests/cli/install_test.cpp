#include <format>

#include "cli/command_line.hpp"

namespace detect::test {

using Install = CommandLine;

TEST_F(Install, TheProgramAndTheLibraryWorkAwayFromTheCheckout) {
  const Outcome built = shell(std::format(
      R"('{0}' --install '{1}' --prefix first && mv first moved && '{0}' -S moved/share/detect/examples/library -B example )"
      R"(-G '{2}' -DCMAKE_MAKE_PROGRAM='{3}' -DCMAKE_CXX_COMPILER='{4}' -DCMAKE_PREFIX_PATH="$PWD/moved" && '{0}' --build example)",
      DETECT_CMAKE, fs::path(DETECT_BINARY).parent_path().string(), DETECT_GENERATOR, DETECT_MAKE,
      DETECT_COMPILER));
  ASSERT_EQ(built.code, 0) << built.out << built.err;
  const std::string essay = " moved/share/detect/examples/essays/model-written-pollinators.txt";
  const Json row = shell("moved/bin/detect score --model lite" + essay).rows().at(0);
  EXPECT_EQ(row["score"], succeed("score --no-cache --model lite" + essay).rows().at(0)["score"]);
  EXPECT_THAT(shell("example/score_files lite" + essay).out,
              HasSubstr(std::format(" {} {:.6g}", row["verdict"].get<std::string>(),
                                    row["probability"].get<double>())));
  EXPECT_THAT(shell("example/score_files nothing" + essay).err, HasSubstr("there is no model"));
  EXPECT_THAT(shell("moved/bin/detect eval --dry-run configs/quick.json").err,
              HasSubstr("moved/share/detect/configs"));
  fs::remove_all(scratch / "moved/share/detect/models");
  for (const std::string program : {"moved/bin/detect score --model lite", "example/score_files lite"})
    EXPECT_THAT(shell(program + essay).err, HasSubstr("moved/share/detect/models/lite"));
}

TEST_F(Install, EveryCommandHasAnExampleAndTheRecipeHasTheVersion) {
  for (const std::string command :
       {"", "score", "train", "perturb", "fuse", "eval", "calibrate", "models", "data", "data convert",
        "data clean", "data split", "data audit", "data generate"})
    EXPECT_THAT(succeed(command + " --help").out, testing::ContainsRegex("Examples?: detect " + command));
  EXPECT_THAT(read_file(source_path("conda/recipe.yaml")),
              HasSubstr("version:" + succeed("--version").out.substr(std::strlen("detect"))));
}

TEST_F(Install, TheSetUpChoosesCudaWhereTheDriverCanRunIt) {
  const auto choice = [&](const std::string& driver, const std::string& setting) {
    fs::permissions(scratch.write("bin/nvidia-smi", "#!/bin/sh\n" + driver), fs::perms::owner_all);
    return shell(std::format(
                     R"(PATH=$PWD/bin:$PATH DETECT_LIBTORCH={} bash -c 'source "$0"; libtorch_build' '{}')",
                     setting, source_path("scripts/setup.sh").string()))
        .out;
  };
  EXPECT_EQ(choice("echo '| Driver Version: 570.86   CUDA Version: 12.8 |'", ""), "cuda\n");
  EXPECT_EQ(choice("echo '| Driver Version: 470.25   CUDA Version: 11.4 |'", ""), "cpu\n");
  EXPECT_EQ(choice("exit 9", ""), "cpu\n");
  EXPECT_EQ(choice("exit 9", "cuda"), "cuda\n");
}

}  // namespace detect::test
