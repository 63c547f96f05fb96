#include "detect/experiment/score_row.hpp"

#include <format>

#include "detect/base/error.hpp"
#include "detect/corpus/json_lines.hpp"

namespace detect::experiment {
namespace {

// The value of an enum that counts from 0 to `last`, by its name.
template <class Enum>
Enum parse_name(const std::string& text, Enum last, std::string_view what) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (name(static_cast<Enum>(value)) == text) return static_cast<Enum>(value);
  }
  throw Error(std::format(R"(the {} "{}" is unknown)", what, text));
}

std::optional<double> number(const corpus::JsonLine& line, const std::string& key) {
  if (!line.scalar(key)) return std::nullopt;
  if (!line.object[key].is_number()) throw Error(std::format(R"("{}" is not a number)", key));
  return line.object[key].get<double>();
}

ScoreRow parse_row(const corpus::JsonLine& line) {
  if (line.status != corpus::Status::ok) throw Error(line.reason);
  if (!line.scalar("id")) throw Error(R"(this row has no "id")");
  ScoreRow row{
      .id = *line.scalar("id"),
      .status = parse_name(line.scalar("status").value_or("ok"), corpus::Status::too_large, "status"),
      .probability = number(line, "probability")};
  if (!row.ok()) return row;
  const auto score = number(line, "score");
  if (!score && !row.probability) throw Error(R"(this row has neither "score" nor "probability")");
  if (row.probability && (*row.probability < 0 || *row.probability > 1))
    throw Error(R"("probability" is not from 0 to 1)");
  row.score = score ? *score : *row.probability;
  if (const auto verdict = line.scalar("verdict"))
    row.verdict = parse_name(*verdict, stats::Verdict::likely_machine, "verdict");
  if (const auto words = number(line, "words"); words && *words >= 0) row.words = static_cast<size_t>(*words);
  return row;
}

}  // namespace

Json to_json(const ScoreRow& row) {
  Json branches = Json::object();
  for (const auto& branch : row.branches)
    branches[branch.name] = {{"score", branch.score}, {"probability", branch.probability}};
  Json passages = Json::array();
  for (const auto& passage : row.passages) {
    passages.push_back({{"start", passage.start},
                        {"end", passage.end},
                        {"score", passage.score},
                        {"verdict", name(passage.verdict)}});
  }
  return {{"id", row.id},
          {"status", name(row.status)},
          {"reason", row.ok() ? Json() : Json(row.reason)},
          {"score", row.ok() ? Json(row.score) : Json()},
          {"probability", row.probability ? Json(*row.probability) : Json()},
          {"verdict", row.verdict ? Json(name(*row.verdict)) : Json()},
          {"words", row.words ? Json(*row.words) : Json()},
          {"branches", branches},
          {"passages", passages},
          {"model", row.model}};
}

ScoreFile::ScoreFile(const fs::path& path) {
  std::string place = path;
  try {
    if (path.extension() == ".csv") throw Error("CSV is not read here; score with --format jsonl");
    corpus::ByteStream stream(path);
    corpus::JsonLines lines(stream, path);
    while (const auto line = lines.next()) {
      place = line->place;
      const ScoreRow row = parse_row(*line);
      if (!entries_.emplace(row.id, Entry{row}).second)
        throw Error(std::format(R"(the id "{}" appears twice; give each document its own)", row.id));
    }
  } catch (const Error& error) {
    throw Error(std::format("score file {}: {}", place, error.what()));
  }
}

const ScoreRow* ScoreFile::claim(const corpus::Document& document) {
  const auto found = entries_.find(document.id);
  if (found == entries_.end()) return nullptr;
  if (std::exchange(found->second.claimed, true)) {
    throw Error(
        std::format(R"({}: the id "{}" appears twice, so its score is ambiguous; give each document its own)",
                    document.place, document.id));
  }
  return &found->second.row;
}

}  // namespace detect::experiment
