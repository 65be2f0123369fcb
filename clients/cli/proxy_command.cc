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
  if (!flags.api.empty() && flags.data_dir.empty()) throw CLI::RequiresError("--api", "--data-dir");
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
  add_seconds("--plan-seconds", options.plan_seconds,
              "How long a query may wait for its plan before it runs as written. A query that is "
              "known to be slow may wait longer");
  add_seconds("--refresh-seconds", options.refresh_seconds,
              "How often to check PostgreSQL's catalog for changes");
  add_seconds("--stall-seconds", options.stall_seconds,
              "How long to wait for a stalled login, or for the rest of a client's message");
  add_seconds("--drain-seconds", options.drain_seconds,
              "How long open transactions may take to finish when the proxy stops");
  command
      .add_option("--max-connections", options.max_connections,
                  "The maximum number of clients connected at once")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
}

void add_planner_flags(CLI::App& command, ProxyFlags& flags) {
  command.option_defaults()->group("Sextant");
  CLI::Option* own =
      command
          .add_option("--data-dir", flags.data_dir,
                      "Run a Sextant server inside the proxy, on this data directory")
          ->type_name("DIR");
  command
      .add_option("--api", flags.api,
                  "With --data-dir, a loopback address at which to serve Sextant's gRPC API, for "
                  "commands such as `sextant history`")
      ->type_name("HOST:PORT");
  command
      .add_option("--server", flags.server,
                  "The address of a separate Sextant server, to use instead of --data-dir")
      ->type_name("HOST:PORT")
      ->excludes(own);
  flags.credentials.add_to(command, "--server-");
  command
      .add_option("--set", flags.settings,
                  "A setting to send with each plan request; may be repeated")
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
                  "PostgreSQL's connection string, with an account that may read the tables")
      ->type_name("DSN");
  command
      .add_option("--listen", options.listen,
                  "The address that clients connect to; port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command.add_flag("--observe", options.observes,
                   "Run every query as written, and only record how long it takes");
  command
      .add_option("--metrics", options.metrics,
                  "The address at which to serve Prometheus metrics, under /metrics")
      ->type_name("HOST:PORT");
  flags->service.add_to(command);

  command.option_defaults()->group("Access");
  command
      .add_option("--tls-cert", options.certificate,
                  "The certificate chain that the proxy presents to clients, in PEM")
      ->type_name("FILE");
  command
      .add_option("--tls-key", options.key, "The private key of the proxy's certificate, in PEM")
      ->type_name("FILE");
  command.add_flag("--insecure", options.insecure,
                   "Accept clients without TLS even on a non-loopback address");
  add_planner_flags(command, *flags);
  add_proxy_limits(command, options);
  command.footer(R"(The upstream account's password may be in PGPASSWORD or in a password file.
Each flag is also an environment variable, such as SEXTANT_UPSTREAM.
A flag overrides its variable, which overrides the --config file.

Examples:
  sextant proxy --upstream postgresql://reader@db/shop --listen 127.0.0.1:6432 --data-dir data
  sextant proxy --config /etc/sextant/proxy.toml)");
  command.callback([&command, flags] {
    flags->service.fill_in(command);
    start_proxy(*flags);
  });
}

}  // namespace sextant::cli
