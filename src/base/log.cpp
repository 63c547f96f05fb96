#include "detect/base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <format>

namespace detect::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("detect", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(isatty(STDERR_FILENO) != 0 ? "\r\033[Kdetect: %v"
                                                : "detect: %v");  // Over any progress line.
    return made;
  }();
  return instance;
}

}  // namespace

void set_quiet(bool quiet) { logger().set_level(quiet ? spdlog::level::warn : spdlog::level::info); }
bool quiet() { return !logger().should_log(spdlog::level::info); }

void info(std::string_view message) { logger().info(printable(message)); }
void warn(std::string_view message) { logger().warn("warning: " + printable(message)); }
void error(std::string_view message) { logger().error("error: " + printable(message)); }

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte < 0x20 || byte == 0x7F) {
      shown += std::format("\\x{:02x}", byte);
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // The C1 controls, in UTF-8.
      shown += std::format("\\x{:02x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

}  // namespace detect::log
