#include <atomic>
#include <csignal>
#include <memory>
#include <semaphore>

#include "clients/cli/commands.h"
#include "clients/cli/service_flags.h"
#include "exec/storage/formats/object_store.h"
#include "server/log.h"
#include "server/rpc/server.h"
#include "server/signal_watch.h"
#include "server/stop_deadline.h"

namespace sextant::cli {
namespace {

using server::LogLevel;

constexpr uint32_t kMostThreads = 1024;
constexpr uint32_t kMostRequests = 1'000'000;

struct ServeFlags {
  server::Options options{.listen = "127.0.0.1:7470", .refresh_seconds = 60};
  ServiceFlags service;
};

void serve(const ServeFlags& flags) {
  flags.service.prepare_process();
  std::counting_semaphore signalled(0);
  std::atomic told_to_stop = false;
  server::StopDeadline deadline;
  const server::SignalWatch stops({SIGINT, SIGTERM}, [&] {
    told_to_stop = true;
    deadline.start(flags.options.drain_seconds);
    signalled.release();
    return false;
  });
  const server::SignalWatch reloads({SIGHUP}, [&] {
    signalled.release();
    return true;
  });
  {
    server::Server server(flags.options);
    for (signalled.acquire(); !told_to_stop; signalled.acquire()) server.reload_access();
    server::log(LogLevel::Info, "stopping");
  }
  server::log(LogLevel::Info, "stopped");
}

void add_access_flags(CLI::App& command, server::Options& options) {
  command.option_defaults()->group("Access");
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    // An empty path, as from an unset shell variable, must not turn TLS or authentication off.
    const auto is_given = [](const std::string& given) {
      return given.empty() ? "it is empty" : "";
    };
    command.add_option(name, path, help)->type_name("FILE")->check(is_given);
  };
  add_file("--tls-cert", options.tls.certificate, "The server's certificate chain, in PEM");
  add_file("--tls-key", options.tls.key, "Its key");
  add_file("--tls-client-ca", options.tls.client_ca,
           "Clients need a certificate signed by one of these");
  add_file("--access-file", options.access_file, "Callers and their roles; read again on SIGHUP");
  command.add_flag("--insecure", options.insecure,
                   "Listen beyond loopback without TLS and authentication");
  command
      .add_option("--allow-root", options.allowed_roots,
                  "Foreign tables' files under this folder or s3:// prefix may be read")
      ->type_name("DIR")
      ->check([](std::string root) {
        return is_object_address(root) ? std::string() : CLI::ExistingDirectory(root);
      });
  command.add_option("--backup-root", options.backup_root, "Backups may be written under it")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory.description(""));
}

void add_limit_flags(CLI::App& command, server::Options& options) {
  command.option_defaults()->group("Limits");
  const auto add_count = [&]<typename T>(const char* name, T& count, std::type_identity_t<T> most,
                                         const char* help) {
    command.add_option(name, count, help)
        ->check(CLI::Range(T{1}, most).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  const auto add_size = [&]<typename T>(const char* name, T& bytes, const char* usual,
                                        const char* help) {
    constexpr T kMost = std::numeric_limits<T>::max() / 2;
    command.add_option(name, bytes, help)
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(T{0}, kMost).description(""))
        ->type_name("SIZE")
        ->default_str(usual);
  };
  add_count("--planner-threads", options.planner_threads, kMostThreads,
            "By default, one for each core");
  add_count("--executor-threads", options.executor_threads, kMostThreads, "Likewise");
  add_count("--max-requests", options.max_requests, kMostRequests, "Under way at once");
  add_count("--max-running-queries", options.max_running, kMostThreads,
            "Queries that execute at once");
  add_count("--max-queued", options.max_queued, kMostRequests,
            "Requests that may wait in each pool");
  add_size("--memory-limit", options.memory_limit, "4GB", "For queries and cached columns");
  add_size("--spill-limit", options.spill_limit, "64GB", "Of disk, for queries short of memory");
  add_size("--history-size", options.history_bytes, "160MB", "Of the plan history");
  add_size("--plan-cache-size", options.plan_cache_bytes, "32MB", "Of the plan cache");
  add_size("--max-request-size", options.max_request_bytes, "64MB", "Of one message");
  Limits& query = options.query_limits;
  add_size("--max-planning-memory", query.planning_bytes, "1GB", "For one query");
  add_size("--max-expansion", query.expansion_bytes, "4MB", "Of the views that one query reads");
  add_count("--max-nesting", query.nesting, Limits::kHighestNesting, "Levels, as written");
  add_count("--max-query-tables", query.tables, Limits().tables * 10, "In one query");
  add_count("--max-query-columns", query.columns, Limits().columns * 10,
            "Of all its tables and expressions");
}

}  // namespace

void add_serve_command(CLI::App& program) {
  const auto flags = std::make_shared<ServeFlags>();
  server::Options& options = flags->options;
  CLI::App& command = *program.add_subcommand("serve", "Run the server until SIGTERM or SIGINT");
  command.add_option("--data-dir", options.data_dir, "Holds the catalog and owned tables")
      ->type_name("DIR");
  command.add_option("--listen", options.listen, "Where to serve gRPC; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command.add_option("--metrics", options.metrics, "Where to serve /metrics")
      ->type_name("HOST:PORT");
  const auto add_seconds = [&](const char* name, double& seconds, const char* help) {
    command.add_option(name, seconds, help)
        ->check(CLI::Range(0.0, 1e6).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  add_seconds("--refresh-seconds", options.refresh_seconds,
              "Between checks of tables' statistics; 0 for none");
  add_seconds("--drain-seconds", options.drain_seconds,
              "That requests get to end in when it stops");
  add_seconds("--slow-request-seconds", options.slow_seconds,
              "A request that takes longer is logged");
  flags->service.add_to(command);
  add_access_flags(command, options);
  add_limit_flags(command, options);
  command.footer(R"(A flag wins over its variable, such as SEXTANT_DATA_DIR, and that over the file.

Examples:
  sextant serve --data-dir data --metrics 127.0.0.1:9470
  sextant serve --config /etc/sextant/sextant.toml)");
  command.callback([&command, flags] {
    flags->service.fill_in(command);
    if (flags->options.data_dir.empty()) throw CLI::RequiredError("--data-dir");
    serve(*flags);
  });
}

}  // namespace sextant::cli
