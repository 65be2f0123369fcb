#include <unistd.h>

#include <map>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/shell.h"
#include "clients/cli/source.h"
#include "clients/cli/statement_runner.h"

namespace sextant::cli {
namespace {

struct SqlFlags {
  ClientFlags client;
  SourceFlags source;
  std::string format = "table";
};

const std::map<std::string, RowFormat>& row_formats() {
  static const std::map<std::string, RowFormat> kFormats{
      {"table", RowFormat::Table}, {"csv", RowFormat::Csv}, {"json", RowFormat::Json}};
  return kFormats;
}

void run_sql(const SqlFlags& flags) {
  Connection connection(flags.client);
  StatementRunner runner(connection, row_formats().at(flags.format));
  if (flags.source.substrait) {
    grpc::ClientContext call;
    runner.run_substrait(read_file(*flags.source.substrait), call);
  } else if (flags.source.given() || isatty(STDIN_FILENO) == 0) {
    const std::string script = flags.source.sql();
    for (const sql::StatementText& statement : sql::split_script(script)) {
      grpc::ClientContext call;
      runner.run(statement, call);
    }
  } else {
    run_shell(runner);
  }
}

}  // namespace

void add_sql_command(CLI::App& program) {
  const auto flags = std::make_shared<SqlFlags>();
  CLI::App& command =
      *program.add_subcommand("sql", "Run statements; with none given, start a shell");
  flags->source.add_to(command);
  command.add_option("--format", flags->format, "How rows are written")
      ->check(CLI::IsMember(row_formats()))
      ->capture_default_str();
  flags->client.add_to(command);
  command.callback([flags] { run_sql(*flags); });
}

}  // namespace sextant::cli
