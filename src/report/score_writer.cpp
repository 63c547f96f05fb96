#include "detect/report/score_writer.hpp"

#include <format>

#include "detect/base/log.hpp"
#include "detect/corpus/reader.hpp"
#include "report/escape.hpp"

namespace detect::report {
namespace {

using experiment::ScoreRow;

// The name comes last, since a stream cannot know how wide the longest will be.
constexpr std::string_view kTableLine = "{:<20}  {:>11}  {:>6}  {}\n";

std::string table_line(const ScoreRow& row) {
  const std::string words = row.words ? std::to_string(*row.words) : "";
  if (!row.ok())
    return std::format(kTableLine, name(row.status), "", words,
                       log::printable(std::format("{} ({})", row.id, row.reason)));
  const std::string probability =
      *row.probability > 0.99
          ? "> 0.99"
          : (*row.probability < 0.01 ? "< 0.01" : std::format("{:.2f}", *row.probability));
  return std::format(kTableLine, name(*row.verdict), probability, words, log::printable(row.id));
}

std::string csv_line(const ScoreRow& row) {
  return std::format(
      "{},{},{},{},{},{},{}\r\n", csv_text(row.id), name(row.status),
      row.ok() ? std::format("{},{},{}", name(*row.verdict), *row.probability, row.score) : ",,",
      row.words ? std::to_string(*row.words) : "", csv_text(row.reason), csv_text(row.model),
      csv_text(row.student));
}

std::string json_line(const Json& row) { return row.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

ScoreWriter::ScoreWriter(std::ostream& out, std::string format) : out_(out), format_(std::move(format)) {}

void ScoreWriter::open() {
  if (format_ == "table") out_ << std::format(kTableLine, "verdict", "probability", "words", "document");
  if (format_ == "csv") out_ << corpus::kScoreColumns << ",student\r\n";
  if (format_ == "raid") out_ << '[';
}

void ScoreWriter::write(const ScoreRow& row) {
  if (format_ == "table") out_ << table_line(row);
  if (format_ == "csv") out_ << csv_line(row);
  if (format_ == "jsonl") out_ << json_line(to_json(row)) << '\n';
  if (format_ == "raid" ||
      format_ == "pan") {  // Both need an answer for every text, and one half claims nothing.
    const std::string answer =
        json_line({{"id", row.id}, {format_ == "raid" ? "score" : "label", row.probability.value_or(0.5)}});
    out_ << (format_ == "pan" ? answer + '\n' : (rows_ == 0 ? "\n" : ",\n") + answer);
    abstained_ += row.probability ? 0 : 1;
  }
  ++rows_;
}

void ScoreWriter::finish() {
  if (format_ == "raid") out_ << "\n]\n";
  if (abstained_ > 0)
    log::warn(std::format("{} of {} texts have no score, and are submitted as 0.5", abstained_, rows_));
}

}  // namespace detect::report
