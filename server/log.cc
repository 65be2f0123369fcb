#include "server/log.h"

#include <absl/base/no_destructor.h>
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_entry.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <array>

#include "optimizer/types/printable.h"

namespace sextant::server {
namespace {

LogFormat log_format = LogFormat::Text;

spdlog::level::level_enum spdlog_level(LogLevel level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err, spdlog::level::off};
  return kLevels.at(std::to_underlying(level));
}

// Logs the messages of gRPC and protobuf at debug level only, since those libraries also report the
// same errors to their caller.
class LibraryLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override { log(LogLevel::Debug, entry.text_message()); }
};

std::string quoted_for_log(std::string_view text) {
  if (log_format == LogFormat::Text) return absl::StrCat("\"", absl::Utf8SafeCEscape(text), "\"");
  google::protobuf::StringValue value;
  value.set_value(text);
  std::string json;
  return google::protobuf::util::MessageToJsonString(value, &json).ok() ? json : "null";
}

}  // namespace

void start_logging(LogLevel least, LogFormat format) {
  log_format = format;
  spdlog::set_default_logger(spdlog::stderr_color_mt("sextant"));
  spdlog::set_pattern(format == LogFormat::Json
                          ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})"
                          : "%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v",
                      spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog_level(least));
  static absl::NoDestructor<LibraryLog> library_log;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  if (is_logged(LogLevel::Debug)) absl::AddLogSink(library_log.get());
}

bool is_logged(LogLevel level) { return spdlog::should_log(spdlog_level(level)); }

void log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields) {
  if (!is_logged(level)) return;
  const bool as_json = log_format == LogFormat::Json;
  std::string line =
      as_json ? "\"message\":" + quoted_for_log(message) : absl::Utf8SafeCEscape(message);
  for (const auto& [name, value] : fields) {
    const auto* text = std::get_if<std::string_view>(&value);
    if (text != nullptr && text->empty()) continue;
    absl::StrAppend(
        &line, as_json ? ",\"" : " ", name, as_json ? "\":" : "=",
        text != nullptr ? quoted_for_log(*text) : absl::StrCat(std::get<double>(value)));
  }
  spdlog::log(spdlog_level(level), "{}", printable(line));
}

}  // namespace sextant::server
