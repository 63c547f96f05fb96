#include <numeric>

#include "cli/command_line.hpp"
#include "support/make_files.hpp"

namespace detect::test {

using testing::Not;

class Class : public CommandLine {
 protected:
  std::string page_of(const std::string& name) const { return shell("cat report/essays/" + name + ".*").out; }

  const std::string essay = read_file(source_path("examples/essays/model-written-pollinators.txt"));
  const size_t middle = essay.find("Several interconnected");
};

TEST_F(Class, AnEssayScoresAlikeInEveryFormat) {
  const std::string quotation =
      "> These quoted words are from somebody else entirely, and they run on for long enough to fill more "
      "than two lines of a page.\n\n";
  const std::string whole = "A. Student\n\nYear 9\n\n" + essay.substr(0, middle) + quotation +
                            essay.substr(middle) +
                            "\nReferences\n\nAuthor, A. 2010. A book about bees. A press.\n";
  scratch.write("class/0.txt", essay);
  scratch.write("class/1.md", whole);
  scratch.write("class/2.pdf", pdf_of(whole));
  ASSERT_EQ(shell("for type in docx odt rtf html tex; do " DETECT_PANDOC
                  " -s class/1.md -M pagetitle=x -o class/3.$type || exit; done")
                .code,
            0);
  const auto rows = succeed("score -m lite class").rows();
  ASSERT_EQ(rows.size(), 8);
  for (const Json& row : rows) {
    EXPECT_EQ(row["words"], rows[0]["words"]) << row["id"];
    EXPECT_EQ(row["verdict"], rows[0]["verdict"]) << row["id"];
    EXPECT_NEAR(row["probability"], rows[0]["probability"], 0.03) << row["id"];
  }
}

TEST_F(Class, DisguisesAndThePromptChangeNoScore) {
  std::string disguised;
  for (const char letter : essay)
    disguised += letter == 'e' ? "е" : (letter == 'x' ? "x\u200B" : std::string(1, letter));
  scratch.write("class/a.txt", essay);
  scratch.write("class/b.txt", disguised);
  scratch.write("prompt.txt", "Explain in your own words why insects matter to farms.");
  scratch.write("class/c.txt", "Explain in your own words why insects matter to farms. " + essay);
  const auto rows = succeed("score -m lite --prompt prompt.txt class").rows();
  for (const Json& row : rows) EXPECT_EQ(row["score"], rows[0]["score"]) << row["id"];
  EXPECT_EQ(rows.at(1)["findings"], (Json{{"hidden_characters", std::ranges::count(essay, 'x')},
                                          {"look_alike_letters", std::ranges::count(essay, 'e')}}));
  EXPECT_EQ(rows.at(2)["left_out"], Json::parse(R"([{"start": 0, "end": 54, "kind": "prompt"}])"));
}

TEST_F(Class, TheReportCanBeHandedOver) {
  scratch.write("all.zip", zip_of({{"Student One_1_assignsubmission_file_/<i>a.txt",
                                    "A Title\n\n" + essay + "So <script>alert(1)</script> it ends."},
                                   {"Student Twö_2_assignsubmission_file_/b.txt", essay},
                                   {"Student Three_3_assignsubmission_file_/c.doc", "x"}}));
  EXPECT_EQ(detect("score -m lite --report report --out grades.csv all.zip").code, 3);
  const std::string index = read_file(scratch / "report/index.html");
  EXPECT_THAT(index, testing::AllOf(HasSubstr("<strong>1</strong> Not checked"), HasSubstr("1% chance"),
                                    HasSubstr("old Word file"), HasSubstr("&lt;i&gt;a.txt")));
  EXPECT_THAT(page_of("Student_One"),
              testing::AllOf(HasSubstr("&lt;script&gt;"), HasSubstr("not checked: title\">A Title"),
                             HasSubstr("<mark>"), HasSubstr("not proof"),
                             Not(testing::ContainsRegex("Twö|Three|<script|href"))));
  EXPECT_THAT(read_file(scratch / "grades.csv"),
              testing::AllOf(testing::StartsWith("\uFEFFid,"), HasSubstr(",\"Student Twö\"\r\n")));
}

TEST_F(Class, AReportReplacesOnlyItsOwnPagesAndIsNotReadAsEssays) {
  scratch.write("a.txt", essay);
  scratch.write("b.txt", essay);
  const std::string command = "score -m lite --no-cache --report report .";
  EXPECT_EQ(succeed(command).rows().size(), 2);
  scratch.write("report/essays/notes.html", "mine");
  fs::remove(scratch / "b.txt");
  EXPECT_EQ(succeed(command).rows().size(), 1);
  EXPECT_EQ(page_of("b_txt"), "");
  EXPECT_EQ(page_of("notes"), "mine");
  expect_error("score -m lite --report report typo.zip", 1, "left as it was");
  EXPECT_NE(page_of("a_txt"), "");
  succeed("score -m lite --report new --out new/grades.csv a.txt");
  scratch.write("mine/index.html", "mine");
  expect_error("score -m lite --report mine a.txt", 2, "choose a new folder");
}

TEST_F(Class, ASecondRunScoresOnlyWhatChangedAndKeepsNoText) {
  scratch.write("class/a.txt", essay);
  scratch.write("class/b.txt", essay.substr(middle));
  const auto entries = [&] { return shell("grep -ch . kept/essays/scores/* | sort -n | head -n 1").out; };
  const std::string first = succeed("score -m lite class").out;
  EXPECT_EQ(succeed("score -m lite class").out, first);
  const std::string before = entries();
  EXPECT_GE(std::stoi(before), 2);
  scratch.write("class/b.txt", essay.substr(middle) + "And so it goes on.");
  EXPECT_EQ(succeed("score -m lite class").out, succeed("score -m lite --no-cache class").out);
  EXPECT_EQ(std::stoi(entries()), std::stoi(before) + 1);
  EXPECT_EQ(shell("grep -r '[^0-9a-f ]' kept").out, "");
}

TEST_F(Class, CalibrationBoundsFlagsOnASchoolsOwnEssays) {
  std::vector<std::string> sentences;
  std::istringstream parts(essay);
  for (std::string part; std::getline(parts >> std::ws, part, '.');) sentences.push_back(part + ". ");
  const auto write_essays = [&](const std::string& name, size_t count,
                                uint64_t seed) {  // In a style that the model flags often.
    Random random(seed);
    std::vector<Json> rows(count);
    for (Json& row : rows) {
      random.shuffle(sentences);
      row = {{"text", std::accumulate(sentences.begin(), sentences.begin() + 7, std::string())}};
    }
    write_lines(name, rows);
  };
  const auto flagged = [&](const std::string& model) {
    return std::ranges::count(succeed("score new.jsonl -m " + model).rows(), Json("likely_machine"),
                              [](const Json& row) { return row["verdict"]; });
  };
  write_essays("old.jsonl", 100, 1);
  write_essays("new.jsonl", 200, 2);
  expect_error("calibrate -m lite --out school old.jsonl old.jsonl", 1,
               "takes 299 essays, and there are 100");
  expect_error("calibrate -m lite --out school old.jsonl", 1, "give --fpr 0.03");
  EXPECT_FALSE(fs::exists(scratch / "school") || fs::exists(scratch / "school.partial"));
  const Json summary = Json::parse(succeed("calibrate -m lite --fpr 0.05 --out school old.jsonl").out);
  EXPECT_EQ(summary["flagged_now"], 1);
  EXPECT_GT(flagged("lite"), 40);
  EXPECT_LE(flagged("school"), 10);
  expect_error("calibrate -m school --out school old.jsonl", 2, "would replace");
}

}  // namespace detect::test
