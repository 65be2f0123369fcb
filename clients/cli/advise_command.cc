#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <numeric>

#include "clients/cli/commands.h"
#include "clients/cli/source.h"
#include "clients/cli/terminal.h"
#include "clients/cli/workload.h"
#include "optimizer/sql/parse/script.h"
#include "optimizer/types/error.h"
#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant::cli {
namespace {

// A change that saves less of the workload's cost is not worth moving a table for.
constexpr double kLeastSaving = 1e-4;

struct AdviseFlags {
  ClientFlags client;
  std::vector<std::string> files;
  std::string engine;
  uint32_t segments = 0;
  double extra_storage = 0.25;
};

using Move = std::map<size_t, Placement>;

void read_workload(const AdviseFlags& flags, const Connection& connection, Workload& workload) {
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

// Plans take a hashed table's rows to lie evenly, which they do only on a key of many even values.
bool spreads_evenly(const v1::TableStatistics& statistics, const std::string& name,
                    uint32_t segments) {
  constexpr double kValuesASegment = 10;
  const auto found = statistics.columns().find(name);
  if (found == statistics.columns().end()) return true;
  const v1::ColumnStatistics& column = found->second;
  double most_rows = column.nulls();
  for (const auto& frequent : column.frequent_values())
    most_rows = std::max(most_rows, frequent.rows());
  return (!column.has_distinct() || column.distinct() >= kValuesASegment * segments) &&
         most_rows <= statistics.rows() / segments / 2;
}

// Two tables gain from a shared key only if both move to it.
std::vector<Move> possible_moves(const Connection& connection, const Workload& workload,
                                 uint32_t segments) {
  std::vector<Move> moves;
  std::vector<v1::TableStatistics> statistics;
  for (const Workload::Table& table : workload.tables()) {
    moves.push_back({{statistics.size(), {.replicated = true}}});
    moves.push_back({{statistics.size(), {}}});
    v1::GetStatisticsRequest request;
    *request.mutable_table() = table.name;
    statistics.push_back(
        connection.call(&v1::Statistics::Stub::GetStatistics, request).statistics());
  }
  for (const Workload::Key& key : workload.keys()) {
    Move move;
    for (const auto& [table, column] : key) {
      if (spreads_evenly(statistics[table], column, segments)) move[table] = {column};
    }
    if (!move.empty() && move.size() == key.size()) moves.push_back(move);
  }
  return moves;
}

bool fits_storage(const Workload& workload, const Layout& layout, const AdviseFlags& flags) {
  double room = 0;
  for (size_t i = 0; i < layout.size(); ++i) {
    const double copies = layout[i].replicated ? flags.segments - 1 : 0;
    room += workload.tables()[i].bytes * (flags.extra_storage - copies);
  }
  return room >= 0;
}

// Takes the move that saves most, until none saves.
Layout best_layout(Workload& workload, const std::vector<Move>& moves, const AdviseFlags& flags) {
  Layout layout(workload.tables().size());
  for (bool moved = true; moved;) {
    Layout best = layout;
    double to_beat = workload.cost(layout).total() * (1 - kLeastSaving);
    for (const Move& move : moves) {
      Layout tried = layout;
      for (const auto& [table, placement] : move) tried[table] = placement;
      if (!fits_storage(workload, tried, flags)) continue;
      if (const double cost = workload.cost(tried).total(); cost < to_beat) {
        best = std::move(tried);
        to_beat = cost;
      }
    }
    moved = std::exchange(layout, best) != best;
  }
  return layout;
}

void print_advice(Workload& workload, const Layout& layout) {
  const v1::Cost before = workload.cost(Layout(layout.size()));
  const v1::Cost after = workload.cost(layout);
  if (layout == Layout(layout.size())) {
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
    if (layout[i] == Placement()) continue;
    std::cout << "ALTER TABLE " << for_output(sql_name(workload.tables()[i].name))
              << " SET DISTRIBUTED "
              << (layout[i].replicated ? "REPLICATED"
                                       : "BY (" + for_output(sql_name(layout[i].column)) + ")")
              << ";\n";
  }
}

void run_advise(AdviseFlags flags) {
  constexpr uint32_t kUsualSegments = 8;
  Connection connection(flags.client);
  if (flags.segments == 0) flags.segments = connection.settings().segments.value_or(kUsualSegments);
  connection.set("segments", std::to_string(flags.segments));
  Workload workload(connection);
  read_workload(flags, connection, workload);
  print_advice(workload,
               best_layout(workload, possible_moves(connection, workload, flags.segments), flags));
}

}  // namespace

void add_advise_command(CLI::App& program) {
  const auto flags = std::make_shared<AdviseFlags>();
  CLI::App& command =
      *program.add_subcommand("advise", "Propose distribution keys and replicated tables");
  command.add_option("FILE", flags->files, "The workload: queries, separated by semicolons")
      ->required();
  command.add_option("--engine", flags->engine, "Default: sextant")->type_name("NAME");
  command.add_option("--segments", flags->segments, "Of the cluster; 8 by default")
      ->check(CLI::Range(2U, kMaxSegments).description(""))
      ->type_name("N");
  command
      .add_option("--extra-storage", flags->extra_storage,
                  "That copies may take, as a share of the tables' size")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("SHARE")
      ->capture_default_str();
  flags->client.add_to(command);
  command.footer(
      "Example:\n  sextant advise queries/*.sql --segments 16 --data-dir data > advice.sql");
  command.callback([flags] { run_advise(*flags); });
}

}  // namespace sextant::cli
