#include <memory>
#include <optional>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/service_flags.h"
#include "clients/proxy/daemon/run_proxy.h"
#include "server/log.h"

namespace sextant::cli {
namespace {

struct ProxyFlags {
  proxy::Options options;
  std::string server;
  std::string data_dir;
  std::string api;
  std::vector<std::string> settings;
  CredentialFlags credentials;
  ServiceFlags service;
};

void start_proxy(ProxyFlags& flags) {
  if (flags.options.upstream.empty()) throw CLI::RequiredError("--upstream");
  if (flags.server.empty() && flags.data_dir.empty())
    throw CLI::RequiredError("--server or --data-dir");
  flags.options.settings = read_set_flags(flags.settings);
  flags.service.prepare_process();

  constexpr int kLongestReconnectMillis = 2000;
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectMillis);
  std::optional<server::Server> own_server;
  if (!flags.data_dir.empty())
    own_server.emplace(server::Options{.data_dir = flags.data_dir, .listen = flags.api});
  proxy::run_proxy(flags.options, own_server
                                      ? own_server->channel(arguments)
                                      : open_channel(flags.server, flags.credentials, arguments));
  own_server.reset();
  server::log(server::LogLevel::Info, "stopped");
}

void add_proxy_limits(CLI::App& command, proxy::Options& options) {
  command.option_defaults()->group("Limits");
  const auto add_seconds = [&](const char* name, double& seconds, const char* help) {
    command.add_option(name, seconds, help)
        ->check(CLI::Range(0.001, 1e6).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  add_seconds("--plan-seconds", options.plan_seconds, "That a query may wait for its plan");
  add_seconds("--refresh-seconds", options.refresh_seconds,
              "Between looks at PostgreSQL's catalog");
  add_seconds("--stall-seconds", options.stall_seconds,
              "For a login, or for the rest of a message");
  add_seconds("--drain-seconds", options.drain_seconds,
              "That transactions get to end in when it stops");
  command.add_option("--max-connections", options.max_connections, "Of clients")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
}

void add_planner_flags(CLI::App& command, ProxyFlags& flags) {
  command.option_defaults()->group("Sextant");
  CLI::Option* own =
      command
          .add_option("--data-dir", flags.data_dir, "A data directory, served inside this process")
          ->type_name("DIR");
  command.add_option("--api", flags.api, "Where to serve that too, as for `sextant history`")
      ->type_name("HOST:PORT");
  command.add_option("--server", flags.server, "A running server instead")
      ->type_name("HOST:PORT")
      ->excludes(own);
  flags.credentials.add_to(command, "--server-");
  command.add_option("--set", flags.settings, "A setting for each plan; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

}  // namespace

void add_proxy_command(CLI::App& program) {
  const auto flags = std::make_shared<ProxyFlags>();
  proxy::Options& options = flags->options;
  CLI::App& command =
      *program.add_subcommand("proxy", "Stand in front of PostgreSQL, and speed up its queries");
  command
      .add_option("--upstream", options.upstream,
                  "PostgreSQL, and an account that may read its tables")
      ->type_name("DSN");
  command.add_option("--listen", options.listen, "Where clients connect; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command.add_flag("--observe", options.observes, "Change no query, and only record their times");
  command.add_option("--metrics", options.metrics, "Where to serve /metrics")
      ->type_name("HOST:PORT");
  flags->service.add_to(command);

  command.option_defaults()->group("Access");
  command
      .add_option("--tls-cert", options.certificate,
                  "The certificate chain that clients see, in PEM")
      ->type_name("FILE");
  command.add_option("--tls-key", options.key, "Its key")->type_name("FILE");
  command.add_flag("--insecure", options.insecure, "Take clients beyond loopback without TLS");
  add_planner_flags(command, *flags);
  add_proxy_limits(command, options);
  command.footer(R"(The account's password may be in PGPASSWORD or in a password file.
A flag wins over its variable, such as SEXTANT_UPSTREAM, and that over the file.

Examples:
  sextant proxy --upstream postgresql://reader@db/shop --listen 127.0.0.1:6432 --data-dir data
  sextant proxy --config /etc/sextant/proxy.toml)");
  command.callback([&command, flags] {
    flags->service.fill_in(command);
    start_proxy(*flags);
  });
}

}  // namespace sextant::cli
