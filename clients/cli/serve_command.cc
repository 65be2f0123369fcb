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
  add_file("--tls-key", options.tls.key, "The private key of the server's certificate, in PEM");
  add_file("--tls-client-ca", options.tls.client_ca,
           "Require a client certificate signed by one of the authorities in this PEM file");
  add_file("--access-file", options.access_file,
           "A file that lists callers with their roles and credentials; read again on SIGHUP");
  command.add_flag("--insecure", options.insecure,
                   "Allow listening on a non-loopback address without TLS and authentication");
  command
      .add_option("--allow-root", options.allowed_roots,
                  "A folder or s3:// prefix under which the server may read foreign tables' files; "
                  "may be repeated")
      ->type_name("DIR")
      ->check([](std::string root) {
        return is_object_address(root) ? std::string() : CLI::ExistingDirectory(root);
      });
  command
      .add_option("--backup-root", options.backup_root,
                  "The folder under which the server may write backups")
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
            "The number of threads that plan queries; default: one for each core");
  add_count("--executor-threads", options.executor_threads, kMostThreads,
            "The number of threads that execute queries; default: one for each core");
  add_count("--max-requests", options.max_requests, kMostRequests,
            "The maximum number of requests in progress at once");
  add_count("--max-running-queries", options.max_running, kMostThreads,
            "The maximum number of queries that execute at once; further ones wait");
  add_count("--max-queued", options.max_queued, kMostRequests,
            "The maximum number of requests that may wait in each thread pool");
  add_size("--memory-limit", options.memory_limit, "4GB",
           "The memory that running queries and cached columns may use together");
  add_size("--spill-limit", options.spill_limit, "64GB",
           "The disk space that running queries may spill to when memory is short");
  add_size("--history-size", options.history_bytes, "160MB",
           "The memory that the plan history may use");
  add_size("--plan-cache-size", options.plan_cache_bytes, "32MB",
           "The memory that the plan cache may use; 0 turns the cache off");
  add_size("--max-request-size", options.max_request_bytes, "64MB",
           "The maximum size of one request message");
  Limits& query = options.query_limits;
  add_size("--max-planning-memory", query.planning_bytes, "1GB",
           "The memory that planning one query may use");
  add_size("--max-expansion", query.expansion_bytes, "4MB",
           "The maximum size of the SQL text that a query's views and correlated CTEs expand to");
  add_count("--max-nesting", query.nesting, Limits::kHighestNesting,
            "How deeply a query may nest parentheses, CASE and the like");
  add_count("--max-query-tables", query.tables, Limits().tables * 10,
            "The maximum number of table references in one query");
  add_count("--max-query-columns", query.columns, Limits().columns * 10,
            "The maximum number of columns in one query, over all its tables and expressions");
}

}  // namespace

void add_serve_command(CLI::App& program) {
  const auto flags = std::make_shared<ServeFlags>();
  server::Options& options = flags->options;
  CLI::App& command = *program.add_subcommand("serve", "Run the server until SIGTERM or SIGINT");
  command
      .add_option("--data-dir", options.data_dir,
                  "The directory that holds the catalog, the statistics and owned tables")
      ->type_name("DIR");
  command
      .add_option("--listen", options.listen,
                  "The address at which to serve gRPC; port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command
      .add_option("--metrics", options.metrics,
                  "The address at which to serve Prometheus metrics, under /metrics")
      ->type_name("HOST:PORT");
  const auto add_seconds = [&](const char* name, double& seconds, const char* help) {
    command.add_option(name, seconds, help)
        ->check(CLI::Range(0.0, 1e6).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  add_seconds("--refresh-seconds", options.refresh_seconds,
              "How often to check whether tables need new statistics; 0 turns the checks off");
  add_seconds("--drain-seconds", options.drain_seconds,
              "How long running requests may take to finish when the server stops");
  add_seconds("--slow-request-seconds", options.slow_seconds,
              "Log each request that takes longer than this");
  flags->service.add_to(command);
  add_access_flags(command, options);
  add_limit_flags(command, options);
  command.footer(R"(Each flag is also an environment variable, such as SEXTANT_DATA_DIR.
A flag overrides its variable, which overrides the --config file.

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
