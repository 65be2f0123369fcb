#include "clients/cli/service_flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <csignal>
#include <map>
#include <sstream>

#include "clients/cli/source.h"
#include "server/log.h"

namespace sextant::cli {
namespace {

using server::LogFormat;
using server::LogLevel;

const std::map<std::string, LogLevel>& log_levels() {
  static const std::map<std::string, LogLevel> kLevels{{"debug", LogLevel::Debug},
                                                       {"info", LogLevel::Info},
                                                       {"warning", LogLevel::Warning},
                                                       {"error", LogLevel::Error}};
  return kLevels;
}

// CLI11 reads a configuration file only for the program's top-level flags, not for a subcommand's.
void fill_in_from_file(CLI::App& command, const std::string& path) {
  std::istringstream text(read_text_file(path));
  for (const CLI::ConfigItem& item : CLI::ConfigTOML().from_config(text)) {
    CLI::Option* flag =
        command.get_option_no_throw("--" + absl::StrReplaceAll(item.fullname(), {{"_", "-"}}));
    if (flag == nullptr) throw CLI::ConfigError(path + ": there is no flag " + item.fullname());
    if (!flag->empty()) continue;
    flag->add_result(item.inputs);
    flag->run_callback();
  }
}

// CLI11's own support for environment variables silently ignores an invalid value.
void fill_in_from_environment(CLI::App& command) {
  for (CLI::Option* flag : command.get_options()) {
    const std::string name = absl::StrReplaceAll(flag->get_single_name(), {{"-", "_"}});
    const char* value = std::getenv(("SEXTANT_" + absl::AsciiStrToUpper(name)).c_str());
    if (value == nullptr || *value == '\0' || !flag->empty()) continue;
    flag->add_result(value);
    flag->run_callback();
  }
}

}  // namespace

void ServiceFlags::add_to(CLI::App& command) {
  command
      .add_option("--config", config,
                  "A TOML file that sets any of these flags, as lines of `name = value`")
      ->type_name("FILE");
  command.add_option("--log-level", log_level, "The lowest severity that is logged")
      ->check(CLI::IsMember(log_levels()))
      ->capture_default_str();
  command.add_option("--log-format", log_format, "The format of log lines")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
}

void ServiceFlags::fill_in(CLI::App& command) const {
  fill_in_from_environment(command);
  if (!config.empty()) fill_in_from_file(command, config);
}

void ServiceFlags::prepare_process() const {
  server::start_logging(log_levels().at(log_level),
                        log_format == "json" ? LogFormat::Json : LogFormat::Text);
  // The process must survive a closed log pipe, and a file that reaches the limit on file size.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace sextant::cli
