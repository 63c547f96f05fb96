#include <iostream>

#include "cli/commands.hpp"
#include "detect/base/options.hpp"
#include "detect/report/tables.hpp"

namespace detect::cli {

Json Shared::overriding(Json config, const std::vector<std::string>& data) const {
  if (!data.empty()) apply_setting(config, "data.paths=" + Json(data).dump());
  if (!columns.empty()) apply_setting(config, "data.columns=" + columns);
  if (seed) config["seed"] = *seed;
  for (const std::string& setting : settings) apply_setting(config, setting);
  return config;
}

void Shared::refuse_settings() const {
  if (!settings.empty()) throw UsageError("--set changes a config, and this command has none");
}

corpus::Reading Shared::reading(const fs::path& out) const {
  corpus::Reading reading;
  if (!out.empty()) reading.output = out;
  if (!columns.empty())
    reading.columns = corpus::parse_columns(Json::accept(columns) ? Json::parse(columns) : Json(columns));
  return reading;
}

void require_json_lines(const fs::path& out) {
  if (out.empty()) return;
  const corpus::Format format = corpus::format_of(out);
  if ((format != corpus::Format::json_lines && format != corpus::Format::unnamed) || out.extension() == ".gz")
    throw UsageError("--out " + out.string() + " gets JSON Lines; end it in .jsonl");
}

DocumentOutput::DocumentOutput(const fs::path& out, const std::vector<std::string>& inputs) {
  corpus::require_not_input(out.empty() ? corpus::Reading{}.output : out, inputs);
  require_json_lines(out);
  if (!out.empty()) file_.emplace(out);
}

std::ostream& DocumentOutput::stream() { return file_ ? file_->stream() : std::cout; }

void DocumentOutput::commit() {
  if (file_) file_->commit();
}

void print_tables(const std::vector<experiment::Table>& tables, const std::string& format,
                  const std::string& warning) {
  Json all = warning.empty() ? Json::object() : Json{{"warning", warning}};
  for (const experiment::Table& table : tables) {
    all[table.name] = to_json(table);
    if (format == "table")
      std::cout << (&table == tables.data() ? "" : "\n") << report::as_text(table, warning);
  }
  if (format == "json") std::cout << all.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace detect::cli
