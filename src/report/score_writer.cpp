#include "detect/report/score_writer.hpp"

#include <format>

#include "detect/base/error.hpp"
#include "detect/base/log.hpp"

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

// A spreadsheet would run a cell that opens like a formula, even a quoted one.
std::string csv_text(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  std::string cell = first != std::string_view::npos && text.find_first_of("=+-@") == first ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_line(const ScoreRow& row) {
  return std::format(
      "{},{},{},{},{},{}\r\n", csv_text(row.id), name(row.status),
      row.ok() ? std::format("{},{},{}", name(*row.verdict), *row.probability, row.score) : ",,",
      row.words ? std::to_string(*row.words) : "", csv_text(row.reason), csv_text(row.model));
}

}  // namespace

ScoreWriter::ScoreWriter(std::ostream& out, std::string format) : out_(out), format_(std::move(format)) {
  if (format_ == "table") out_ << std::format(kTableLine, "verdict", "probability", "words", "document");
  if (format_ == "csv") out_ << "id,status,verdict,probability,score,words,reason,model\r\n";
}

void ScoreWriter::write(const ScoreRow& row) {
  if (format_ == "table") out_ << table_line(row);
  if (format_ == "csv") out_ << csv_line(row);
  if (format_ == "jsonl") out_ << to_json(row).dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
  if (!out_.flush()) throw Error("cannot write the results; is the disk full?");
}

}  // namespace detect::report
