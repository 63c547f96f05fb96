#include "detect/report/metrics_table.hpp"

#include <format>
#include <vector>

#include "detect/base/log.hpp"
#include "detect/text/unicode.hpp"

namespace detect::report {
namespace {

using Line = std::vector<std::string>;

struct Column {
  std::string heading;
  std::string key;
};

std::string cell(const Json& slice, const std::string& key) {
  const Json& value = slice[key];
  if (value.is_null()) return "n/a";
  if (value.is_number_float())
    return key == "auroc" ? std::format("{:.4f}", value.get<double>())
                          : std::format("{:.1f}%", 100 * value.get<double>());
  if (value.is_number()) return value.dump();
  size_t sum = 0;
  for (const Json& count : value) sum += count.get<size_t>();
  return std::to_string(sum);
}

std::string aligned(const std::vector<Line>& lines) {
  std::vector<size_t> widths(lines[0].size());
  for (const Line& line : lines) {
    for (size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], text::count_code_points(line[i]));
  }
  std::string table;
  for (const Line& line : lines) {
    for (size_t i = 0; i < line.size(); ++i) {
      table += i == 0 ? std::format("{:<{}}", line[i], line.size() > 1 ? widths[i] : 1)
                      : std::format("  {:>{}}", line[i], widths[i]);
    }
    table += '\n';
  }
  return table;
}

}  // namespace

std::string metrics_table(const Json& results) {
  std::vector<Column> columns{{"human", "human"},
                              {"machine", "machine"},
                              {"unscored", "unscored"},
                              {"accuracy", "accuracy"},
                              {"precision", "precision"},
                              {"recall", "recall"},
                              {"F1", "f1"},
                              {"FPR", "fpr"},
                              {"AUROC", "auroc"},
                              {"TPR@1%", "tpr_at_1pct_fpr"},
                              {"TPR@5%", "tpr_at_5pct_fpr"}};
  if (results["overall"]["mixed"] > 0)
    columns.insert(columns.end(), {{"mixed", "mixed"}, {"flagged", "mixed_flagged"}});
  std::vector<Line> lines{{""}};
  for (const Column& column : columns) lines[0].push_back(column.heading);
  const auto add = [&](const std::string& name, const Json& slice) {
    Line& line = lines.emplace_back(Line{log::printable(name)});
    for (const Column& column : columns) line.push_back(cell(slice, column.key));
  };
  add("overall", results["overall"]);
  for (const auto& [tag, slices] : results["by"].items()) {
    if (slices.size() == 1 && slices.front()["documents"] == results["overall"]["documents"]) continue;
    lines.push_back({log::printable(tag)});
    for (const auto& [value, slice] : slices.items()) add("  " + value, slice);
  }
  std::string unscored;
  for (const auto& [status, count] : results["overall"]["unscored"].items()) {
    unscored += std::format("{}{} {}", unscored.empty() ? "" : ", ", count.dump(), status);
  }
  return aligned(lines) +
         (unscored.empty() ? "" : std::format("\nUnscored, and in no metric: {}.\n", unscored));
}

}  // namespace detect::report
