#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

namespace sextant::server {

enum class LogLevel : uint8_t { Debug, Info, Warning, Error, Off };
enum class LogFormat : uint8_t { Text, Json };

struct LogField {
  std::string_view name;
  std::variant<std::string_view, double> value;  // a field with empty text is left out
};

// Sends the program's log, and that of its libraries, to standard error. Call it only once.
void start_logging(LogLevel least, LogFormat format = LogFormat::Text);

bool is_logged(LogLevel level);
// Writes exactly one line, escaping any line breaks. Callers must keep tokens and users' values out
// of the message and the fields.
void log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields = {});

}  // namespace sextant::server
