#include "clients/cli/connection.h"

#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <re2/re2.h>

#include <stdexcept>

#include "optimizer/catalog/snapshot.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/value_message.h"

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
  CLI::Option* remote =
      command.add_option("--server", server, "A running server")->type_name("HOST:PORT");
  command.add_option("--data-dir", data_dir, "A data directory, served inside this process")
      ->type_name("DIR")
      ->excludes(remote);
  command.add_option("--set", settings, "A setting; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

Connection::Connection(const ClientFlags& flags) : address_(flags.server) {
  if (flags.server.empty() && flags.data_dir.empty()) {
    throw Error(ErrorCode::InvalidArgument, "give --server HOST:PORT or --data-dir DIR");
  }
  for (const std::string& setting : flags.settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("--set takes NAME=VALUE, not \"", setting, "\""));
    }
    set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  server::start_logging("critical");
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  if (flags.server.empty()) {
    // It reads files as the user who runs it, and for nobody else.
    channel_ =
        own_server_.emplace(server::Options{.data_dir = flags.data_dir, .allowed_roots = {"/"}})
            .channel(arguments);
  } else {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    channel_ = grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
  }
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
