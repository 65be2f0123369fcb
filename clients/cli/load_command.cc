#include <absl/strings/str_cat.h>
#include <grpcpp/client_context.h>

#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/csv_flags.h"
#include "clients/cli/terminal.h"
#include "exec/storage/formats/input_files.h"
#include "exec/storage/formats/ipc.h"
#include "exec/storage/formats/row_bytes.h"
#include "optimizer/wire/catalog_message.h"
#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/query.grpc.pb.h"

namespace sextant::cli {
namespace {

constexpr size_t kLoadMessageBytes = size_t{8} << 20U;

struct LoadFlags {
  ClientFlags client;
  InputOptions input{.warn = print_warning};
  std::string table;
  std::vector<std::string> paths;
};

// Returns no columns if the table does not exist.
std::vector<Column> columns_to_load(const Connection& connection, const v1::QualifiedName& name) {
  grpc::ClientContext context;
  v1::GetTableRequest request;
  *request.mutable_name() = name;
  v1::GetTableResponse response;
  const grpc::Status status =
      v1::Catalog::NewStub(connection.channel())->GetTable(&context, request, &response);
  if (status.error_code() == grpc::NOT_FOUND) return {};
  connection.check(status);
  return read_table(response.table()).columns;
}

// Stops early if the server has ended the call, whose status then says why.
void send_rows(InputFiles& files, v1::LoadRequest request,
               grpc::ClientWriter<v1::LoadRequest>& stream) {
  request.set_arrow(encode_ipc(files.columns(), {}));
  if (!stream.Write(request)) return;
  request.Clear();
  while (const Batch* rows = files.next()) {
    for (size_t first = 0; first < rows->size;) {
      const Batch part =
          leading_rows(slice_rows(*rows, first, rows->size - first), kLoadMessageBytes);
      request.set_arrow(encode_ipc(files.columns(), part, Decimals::Narrow));
      if (!stream.Write(request)) return;
      first += part.size;
    }
  }
  request.Clear();
  request.set_last(true);
  stream.WriteLast(request, {});
}

v1::LoadResponse load_files(const Connection& connection, const LoadFlags& flags, bool& created) {
  v1::LoadRequest first;
  *first.mutable_table() = connection.table_name(flags.table);
  connection.add_settings(*first.mutable_settings());
  const std::vector<Column> columns = columns_to_load(connection, first.table());
  created = columns.empty();
  first.set_create_if_missing(created);
  first.set_widen(flags.input.widens);

  ProgressBar bar(flags.table);
  InputOptions options = flags.input;
  options.progress = [&](double share) { bar.show(share); };
  InputFiles files(flags.paths, columns, std::move(options));
  grpc::ClientContext context;
  v1::LoadResponse response;
  const auto stream = v1::Query::NewStub(connection.channel())->Load(&context, &response);
  try {
    send_rows(files, std::move(first), *stream);
  } catch (...) {
    context.TryCancel();
    stream->Finish();
    throw;
  }
  connection.check(stream->Finish());
  return response;
}

void run_load(const LoadFlags& flags) {
  bool created = false;
  const Connection connection(flags.client);
  const v1::LoadResponse response = load_files(connection, flags, created);
  const std::string name = connection.table_name(flags.table).name();
  for (const std::string& warning : response.warnings()) print_warning(warning);
  print_notice(absl::StrCat("loaded ", response.rows(), response.rows() == 1 ? " row" : " rows",
                            created ? " into the new table " : " into ", name));
}

void add_fitting_flags(CLI::App& command, InputOptions& options) {
  const auto add = [&](const std::string& flag, bool& value, const std::string& help) {
    return command.add_flag(flag, value, help)->group("Data that does not fit the table");
  };
  CLI::Option* widen =
      add("--widen", options.widens,
          "Widen inferred column types to hold the new values; this rewrites the table");
  add("--keep-types", options.leniency.keeps_types,
      "Round and convert values to fit inferred column types, as if those were declared")
      ->excludes(widen);
  add("--truncate-times", options.leniency.fine_times,
      "Truncate times that are finer than a microsecond, instead of failing");
  add("--skip-extra-columns", options.leniency.extra_columns,
      "Ignore columns that the table lacks, instead of failing");
}

}  // namespace

void add_load_command(CLI::App& program) {
  CLI::App& command =
      *program.add_subcommand("load", "Load Parquet or CSV files into an owned table");
  const auto flags = std::make_shared<LoadFlags>();
  command
      .add_option("TABLE", flags->table,
                  "The table to load into; it is created if it does not exist")
      ->required();
  command.add_option("FILE", flags->paths, "Parquet or CSV files, or folders of them")->required();
  flags->client.add_to(command);
  add_fitting_flags(command, flags->input);
  add_csv_flags(command, flags->input.csv);
  command.footer(R"(Examples:
  sextant load orders orders.parquet --data-dir data
  sextant load orders exports/*.csv --date-order dmy --server 127.0.0.1:7470)");
  command.callback([flags] { run_load(*flags); });
}

}  // namespace sextant::cli
