#include "clients/cli/connection.h"

#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <stdexcept>

#include "clients/cli/terminal.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/value_message.h"
#include "server/log.h"

namespace sextant::cli {
namespace {

std::vector<std::string> name_parts(std::string_view written) {
  static const RE2 kPart(R"re((?:"((?:[^"]|"")+)"|([^."]+))(\.|$))re");
  std::vector<std::string> parts;
  std::string_view rest = written;
  for (std::string quoted, plain, dot = "."; !dot.empty();) {
    if (!RE2::Consume(&rest, kPart, &quoted, &plain, &dot)) {
      throw Error(ErrorCode::InvalidArgument, absl::StrCat("\"", written, "\" is not a name"));
    }
    parts.push_back(plain.empty() ? absl::StrReplaceAll(quoted, {{"\"\"", "\""}})
                                  : absl::AsciiStrToLower(plain));
  }
  return parts;
}

}  // namespace

void ClientFlags::add_to(CLI::App& command) {
  const std::string own_group = command.option_defaults()->get_group();
  command.option_defaults()->group("Connection");
  CLI::Option* remote =
      command
          .add_option("--server", server, "The address of a running server; or set SEXTANT_SERVER")
          ->type_name("HOST:PORT");
  command
      .add_option("--data-dir", data_dir,
                  "Open this data directory directly, instead of connecting to a server")
      ->type_name("DIR")
      ->excludes(remote);
  command
      .add_option("--set", settings,
                  "A setting to send with requests, such as search_path=main; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  credentials.add_to(command);
  command.option_defaults()->group(own_group);
}

std::map<std::string, std::string> read_set_flags(const std::vector<std::string>& flags) {
  std::map<std::string, std::string> settings;
  for (const std::string& flag : flags) {
    const size_t equals = flag.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("--set takes NAME=VALUE, not \"", flag, "\""));
    }
    settings[flag.substr(0, equals)] = flag.substr(equals + 1);
  }
  return settings;
}

Connection::Connection(const ClientFlags& flags) : address_(flags.server) {
  if (const char* usual = std::getenv("SEXTANT_SERVER"); usual != nullptr && address_.empty())
    address_ = usual;
  if (address_.empty() && flags.data_dir.empty()) {
    throw Error(ErrorCode::InvalidArgument, "give --server HOST:PORT or --data-dir DIR");
  }
  if (const std::optional<std::string> width = text_width_of_terminal()) set("text_width", width);
  for (const auto& [name, value] : read_set_flags(flags.settings)) set(name, value);
  server::start_logging(server::LogLevel::Off);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  if (flags.data_dir.empty()) {
    channel_ = open_channel(address_, flags.credentials, arguments);
    return;
  }
  // The embedded server may use any path, since it serves only the user who runs this command.
  own_server_.emplace(server::Options{
      .data_dir = flags.data_dir, .allowed_roots = {"/", "s3://"}, .backup_root = "/"});
  channel_ = own_server_->channel(arguments);
}

void Connection::set(std::string_view name, const std::optional<std::string>& value) {
  const std::string key = absl::AsciiStrToLower(absl::StripAsciiWhitespace(name));
  if (value) {
    Settings().set(key, *value);
    settings_[key] = *value;
  } else if (key == "all") {
    settings_.clear();
  } else {
    Settings::check_name(key);
    settings_.erase(key);
  }
}

Settings Connection::settings() const {
  Settings result;
  for (const auto& [name, value] : settings_) result.set(name, value);
  return result;
}

void Connection::add_settings(google::protobuf::Map<std::string, std::string>& out) const {
  out.insert(settings_.begin(), settings_.end());
}

v1::QualifiedName Connection::table_name(std::string_view written) const {
  const std::vector<std::string> parts = name_parts(written);
  std::vector<Identifier> identifiers;
  identifiers.reserve(parts.size());
  for (const std::string& part : parts) identifiers.push_back({part});
  v1::QualifiedName name;
  write_name(qualify(identifiers, settings().search_path), name);
  return name;
}

void Connection::check(const grpc::Status& status) const {
  if (status.ok()) return;
  const std::string code =
      absl::StatusCodeToString(static_cast<absl::StatusCode>(status.error_code()));
  if (status.error_code() == grpc::UNAVAILABLE && channel_->GetState(false) != GRPC_CHANNEL_READY &&
      !own_server_) {
    throw std::runtime_error(absl::StrCat("no server answers at ", address_, " (", code, ": ",
                                          status.error_message(), ")"));
  }
  throw std::runtime_error(absl::StrCat(status.error_message(), " (", code, ")"));
}

}  // namespace sextant::cli
