#include <spdlog/spdlog.h>

#include <csignal>
#include <latch>
#include <memory>

#include "clients/cli/commands.h"
#include "server/rpc/server.h"
#include "server/signal_watch.h"

namespace sextant::cli {
namespace {

constexpr uint32_t kMostThreads = 1024;

struct ServeFlags {
  server::Options options{.listen = "127.0.0.1:7470", .refresh_seconds = 60};
  std::string log_level = "info";
  std::string config;
};

// CLI11 by itself reads such a file only for a program's own flags, not for a command's.
void fill_in_from_file(CLI::App& command, const std::string& path) {
  for (const CLI::ConfigItem& item : CLI::ConfigTOML().from_file(path)) {
    CLI::Option* flag = command.get_option_no_throw("--" + item.fullname());
    if (flag == nullptr) throw CLI::ConfigError(path + ": there is no flag " + item.fullname());
    if (!flag->empty()) continue;
    flag->add_result(item.inputs);
    flag->run_callback();
  }
}

void serve(const ServeFlags& flags) {
  server::start_logging(flags.log_level);
  // Whoever reads the log may go away.
  (void)std::signal(SIGPIPE, SIG_IGN);
  std::latch told_to_stop(1);
  const server::SignalWatch watch({SIGINT, SIGTERM}, [&] { told_to_stop.count_down(); });
  {
    const server::Server server(flags.options);
    told_to_stop.wait();
    spdlog::info("stopping");
  }
  spdlog::info("stopped");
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
  command.add_option("--config", flags->config, "More of these flags, as lines `name = value`")
      ->type_name("FILE");
  command.add_option("--planner-threads", options.planner_threads, "Default: one for each core")
      ->check(CLI::Range(1U, kMostThreads));
  command.add_option("--executor-threads", options.executor_threads, "Default: one for each core")
      ->check(CLI::Range(1U, kMostThreads));
  command.add_option("--max-running", options.max_running, "Queries that run at once")
      ->check(CLI::Range(1U, kMostThreads))
      ->capture_default_str();
  command.add_option("--max-queued", options.max_queued, "Requests that may wait in each pool")
      ->check(CLI::Range(1U, 1'000'000U))
      ->capture_default_str();
  command.add_option("--memory-limit", options.memory_limit, "For queries and cached columns")
      ->transform(CLI::AsSizeValue(false))
      ->default_str("4GB");
  command.add_option("--spill-limit", options.spill_limit, "Of disk, for queries short of memory")
      ->transform(CLI::AsSizeValue(false))
      ->default_str("64GB");
  command
      .add_option("--allow-root", options.allowed_roots,
                  "Foreign tables' files under it may be read")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory);
  command
      .add_option("--refresh-seconds", options.refresh_seconds,
                  "Between checks of tables' statistics; 0 for none")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  command.add_option("--log-level", flags->log_level, "The least that is logged")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}))
      ->capture_default_str();
  command.callback([&command, flags] {
    if (!flags->config.empty()) fill_in_from_file(command, flags->config);
    if (flags->options.data_dir.empty()) throw CLI::RequiredError("--data-dir");
    serve(*flags);
  });
}

}  // namespace sextant::cli
