#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <iostream>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/csv_flags.h"
#include "clients/cli/json.h"
#include "clients/cli/source.h"
#include "clients/cli/statistics_text.h"
#include "clients/cli/terminal.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/statistics_message.h"
#include "optimizer/wire/value_message.h"
#include "server/request.h"
#include "server/statistics/file_sketch.h"
#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant::cli {
namespace {

struct StatsFlags {
  ClientFlags client;
  std::string table;
  std::vector<std::string> files;
  std::optional<double> rows;
  bool append = false;
  std::string partition;
  std::string key;
  CsvOptions csv;
  std::string format = "text";
};

class StatsClient {
 public:
  explicit StatsClient(const StatsFlags& flags)
      : flags_(flags), connection_(flags.client), name_(connection_.table_name(flags.table)) {}

  void push() const {
    v1::PushStatisticsRequest request;
    request.set_mode(flags_.append ? v1::PushStatisticsRequest::MODE_APPEND
                                   : v1::PushStatisticsRequest::MODE_REPLACE);
    const auto is_json = [](const std::string& path) {
      return absl::EndsWithIgnoreCase(path, ".json");
    };
    v1::TableStatistics& statistics = *request.mutable_statistics();
    if (flags_.rows) {
      statistics.set_rows(*flags_.rows);
    } else if (flags_.files.empty()) {
      throw CLI::RequiredError("FILE or --rows");
    } else if (std::ranges::none_of(flags_.files, is_json)) {
      sketch(statistics);
    } else if (flags_.files.size() == 1) {
      from_typed_json(read_text_file(flags_.files[0]), flags_.files[0], statistics);
    } else {
      throw Error(ErrorCode::InvalidArgument, "a JSON file of statistics is pushed by itself");
    }
    if (!declaration()) {
      throw Error(
          ErrorCode::NotFound,
          absl::StrCat(
              "table \"", flags_.table,
              "\" does not exist; declare it with CREATE FOREIGN TABLE, or push its files first"));
    }
    if (statistics.source().empty()) statistics.set_source("sextant stats push");
    if (send(request)) {
      print_notice(absl::StrCat(
          flags_.append ? "Appended" : "Pushed", " the statistics of ",
          statistics.has_rows() ? std::format("{:.0f} rows of ", statistics.rows()) : "",
          flags_.table));
    }
  }

  void drop() const {
    v1::PushStatisticsRequest request;
    request.set_mode(v1::PushStatisticsRequest::MODE_DROP);
    const v1::GetStatisticsResponse before = stored();
    // The drop is sent even if the partition is unknown, because it also makes the server reject an
    // earlier push that has yet to arrive.
    if (!send(request)) return;
    const auto is_named = [&](const auto& part) { return part.name() == flags_.partition; };
    if (before.values_left_out() || std::ranges::any_of(before.partitions(), is_named)) {
      print_notice(absl::StrCat("Dropped partition ", flags_.partition, " of ", flags_.table));
    } else {
      print_warning(absl::StrCat(flags_.table, " has no partition \"", flags_.partition, "\""));
    }
  }

  void refresh() const {
    v1::RefreshStatisticsRequest request;
    *request.mutable_table() = name_;
    connection_.add_settings(*request.mutable_settings());
    const auto response = connection_.call(&v1::Statistics::Stub::RefreshStatistics, request);
    for (const std::string& warning : response.warnings()) print_warning(warning);
    print_notice(absl::StrCat("Refreshed the statistics of ", flags_.table,
                              "; files read: ", response.files_read()));
  }

  void show() const {
    const v1::GetStatisticsResponse response = stored();
    if (flags_.format == "json") {
      std::cout << to_json(response);
    } else if (const std::optional<Table> table = declaration()) {
      std::cout << statistics_text(*table, response, now());
    }
  }

 private:
  v1::GetStatisticsResponse stored() const {
    v1::GetStatisticsRequest request;
    *request.mutable_table() = name_;
    connection_.add_settings(*request.mutable_settings());
    return connection_.call(&v1::Statistics::Stub::GetStatistics, request);
  }

  int64_t now() const {
    const int64_t set = connection_.settings().now;
    return set != 0 ? set : server::current_micros();
  }

  std::optional<Table> declaration() const {
    v1::GetTableRequest request;
    *request.mutable_name() = name_;
    v1::GetTableResponse response;
    grpc::ClientContext context;
    const grpc::Status status =
        v1::Catalog::NewStub(connection_.channel())->GetTable(&context, request, &response);
    if (status.error_code() == grpc::StatusCode::NOT_FOUND) return {};
    connection_.check(status);
    return read_table(response.table());
  }

  void declare(const Table& table) const {
    v1::PutTableRequest request;
    write_table(table, *request.mutable_table());
    request.set_must_be_new(true);
    v1::PutTableResponse response;
    grpc::ClientContext context;
    const grpc::Status status =
        v1::Catalog::NewStub(connection_.channel())->PutTable(&context, request, &response);
    // Another push may have created the table meanwhile.
    if (status.error_code() != grpc::StatusCode::ALREADY_EXISTS) connection_.check(status);
  }

  // Computes the statistics of the files. A missing table is declared only after all the files have
  // been read.
  void sketch(v1::TableStatistics& out) const {
    const std::optional<Table> declared = declaration();
    Table table = declared.value_or(Table{.name = read_name(name_)});
    const int64_t started = now();
    ProgressBar bar(absl::StrCat("Sketching ", flags_.table));
    InputFiles files(
        flags_.files, table.columns,
        {flags_.csv, print_warning, [&](double share) { bar.show(share); }, kStatisticsLeniency});
    if (!declared) table.columns = files.columns();
    TableStatistics statistics = server::sketch_files(files, table);
    statistics.observed_at = started;
    write_statistics(statistics, table, out);
    if (!declared) declare(table);
  }

  // Returns whether the server applied the push.
  bool send(v1::PushStatisticsRequest& request) const {
    *request.mutable_table() = name_;
    request.set_partition(flags_.partition);
    request.set_idempotency_key(flags_.key);
    connection_.add_settings(*request.mutable_settings());
    const auto response = connection_.call(&v1::Statistics::Stub::PushStatistics, request);
    if (response.outcome() == v1::PushStatisticsResponse::OUTCOME_REPEATED) {
      print_warning("nothing changed: a push with this key has been applied already");
    } else if (response.outcome() == v1::PushStatisticsResponse::OUTCOME_LATE) {
      print_warning("nothing changed: the table has statistics that were observed later");
    }
    return response.outcome() == v1::PushStatisticsResponse::OUTCOME_APPLIED;
  }

  const StatsFlags& flags_;
  Connection connection_;
  v1::QualifiedName name_;
};

}  // namespace

void add_stats_command(CLI::App& program) {
  const auto flags = std::make_shared<StatsFlags>();
  CLI::App& stats =
      *program.add_subcommand("stats", "Push, refresh, drop or show a table's statistics");
  stats.require_subcommand(1);
  stats.footer(R"(Examples:
  sextant stats push orders orders.parquet --server 127.0.0.1:7470
  sextant stats push orders --rows 1500000 --data-dir data
  sextant stats show orders --data-dir data)");
  const auto add = [&](const std::string& name, const std::string& help,
                       void (StatsClient::*run)() const) -> CLI::App& {
    CLI::App& command = *stats.add_subcommand(name, help);
    command.add_option("TABLE", flags->table, "The table's name")->required();
    flags->client.add_to(command);
    command.callback([flags, run] { (StatsClient(*flags).*run)(); });
    return command;
  };

  CLI::App& push = add("push",
                       "Compute statistics from files and send them to the server. A missing table "
                       "is declared as a foreign table",
                       &StatsClient::push);
  CLI::Option* files = push.add_option(
      "FILE", flags->files, "Parquet or CSV files or folders, or one .json file of statistics");
  push.add_option("--rows", flags->rows,
                  "Send only this row count, instead of statistics from files")
      ->excludes(files);
  push.add_flag(
      "--append", flags->append,
      "Add to the existing statistics instead of replacing them, as for newly inserted rows");
  push.add_option("--partition", flags->partition,
                  "The partition that the statistics describe; default: the whole table");
  push.add_option("--idempotency-key", flags->key,
                  "A key that makes retries safe: another push with the same key changes nothing");
  add_csv_flags(push, flags->csv);

  CLI::App& drop =
      add("drop", "Remove one partition from a table's statistics", &StatsClient::drop);
  drop.add_option("--partition", flags->partition, "The partition's name")->required();

  add("refresh", "Have the server collect the statistics of a table that it can read",
      &StatsClient::refresh);

  add("show", "Print a table's statistics, with their age and source", &StatsClient::show)
      .add_option("--format", flags->format, "The output format")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
}

}  // namespace sextant::cli
