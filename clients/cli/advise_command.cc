#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <numeric>

#include "clients/advisor/layout_search.h"
#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/source.h"
#include "clients/cli/terminal.h"
#include "optimizer/catalog/settings.h"
#include "optimizer/sql/parse/script.h"
#include "optimizer/types/error.h"
#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/planner.grpc.pb.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant::cli {
namespace {

struct AdviseFlags {
  ClientFlags client;
  std::vector<std::string> files;
  std::string engine;
  uint32_t segments = 0;
  double extra_storage = 0.25;
};

void read_workload(const AdviseFlags& flags, const Connection& connection,
                   advisor::Workload& workload) {
  v1::PlanRequest request;
  request.set_engine(flags.engine);
  connection.add_settings(*request.mutable_settings());
  for (const std::string& file : flags.files) {
    const std::string script = read_text_file(file);
    for (const sql::StatementText& query :
         sql::split_script(script, connection.settings().dialect)) {
      request.set_sql(query.text);
      try {
        workload.add(request);
      } catch (const std::runtime_error& failure) {
        throw std::runtime_error(absl::StrCat(file, ", in the query that starts at line ",
                                              query.start.line, ": ", failure.what()));
      }
    }
  }
  if (workload.size() == 0) throw Error(ErrorCode::InvalidArgument, "the files hold no query");
}

void print_advice(advisor::Workload& workload, const advisor::Layout& layout) {
  const v1::Cost before = workload.cost(advisor::Layout(layout.size()));
  const v1::Cost after = workload.cost(layout);
  if (layout == advisor::Layout(layout.size())) {
    std::cout << "-- No other distribution is expected to be cheaper.\n";
    return;
  }
  const auto saved = [](double from, double to) { return from > 0 ? 100 * (1 - (to / from)) : 0; };
  std::cout << absl::StrFormat(
      "-- Estimated saving over %d quer%s: %.0f%% of the cost, %.0f%% of the bytes through "
      "motions.\n",
      workload.size(), workload.size() == 1 ? "y" : "ies", saved(before.total(), after.total()),
      saved(before.network(), after.network()));
  for (size_t i = 0; i < layout.size(); ++i) {
    if (layout[i] == advisor::Placement()) continue;
    std::cout << "ALTER TABLE " << for_output(advisor::sql_name(workload.tables()[i].name))
              << " SET DISTRIBUTED "
              << (layout[i].replicated
                      ? "REPLICATED"
                      : "BY (" + for_output(advisor::sql_name(layout[i].column)) + ")")
              << ";\n";
  }
}

void run_advise(AdviseFlags flags) {
  constexpr uint32_t kUsualSegments = 8;
  Connection connection(flags.client);
  if (flags.segments == 0) flags.segments = connection.settings().segments.value_or(kUsualSegments);
  connection.set("segments", std::to_string(flags.segments));
  const auto plan = [&](const v1::PlanRequest& request) {
    return connection.call(&v1::Planner::Stub::Plan, request);
  };
  const auto get_statistics = [&](const v1::GetStatisticsRequest& request) {
    return connection.call(&v1::Statistics::Stub::GetStatistics, request);
  };
  advisor::Workload workload(plan, print_warning);
  read_workload(flags, connection, workload);
  print_advice(workload, advisor::recommend_layout(workload, get_statistics,
                                                   {flags.segments, flags.extra_storage}));
}

}  // namespace

void add_advise_command(CLI::App& program) {
  const auto flags = std::make_shared<AdviseFlags>();
  CLI::App& command = *program.add_subcommand(
      "advise", "Propose distribution keys and replicated tables for a workload");
  command
      .add_option("FILE", flags->files, "Files of the workload's queries, separated by semicolons")
      ->required();
  command.add_option("--engine", flags->engine, "The engine profile to plan for; default: sextant")
      ->type_name("NAME");
  command
      .add_option("--segments", flags->segments,
                  "The number of segments in the cluster; default: 8")
      ->check(CLI::Range(2U, kMaxSegments).description(""))
      ->type_name("N");
  command
      .add_option("--extra-storage", flags->extra_storage,
                  "The extra space that replicated tables may take, as a fraction of the total "
                  "size of the workload's tables")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("FRACTION")
      ->capture_default_str();
  flags->client.add_to(command);
  command.footer(
      "Example:\n  sextant advise queries/*.sql --segments 16 --data-dir data > advice.sql");
  command.callback([flags] { run_advise(*flags); });
}

}  // namespace sextant::cli
