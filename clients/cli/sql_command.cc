#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <span>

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

// Setting the dialect changes how the rest of the script splits into statements, so the script is
// then split again. The text that has already run is blanked out, which keeps the line and column
// numbers in errors right.
void run_script(StatementRunner& runner, std::string script) {
  const DialectId dialect = runner.dialect();
  for (const sql::StatementText& statement : sql::split_script(script, dialect)) {
    grpc::ClientContext call;
    runner.run(statement, call);
    if (runner.dialect() == dialect) continue;
    const std::span done(script.data(),
                         statement.text.data() + statement.text.size() - script.data());
    std::ranges::replace_if(done, [](char c) { return c != '\n'; }, ' ');
    run_script(runner, std::move(script));
    return;
  }
}

void run_sql(const SqlFlags& flags) {
  Connection connection(flags.client);
  StatementRunner runner(connection, row_formats().at(flags.format));
  if (flags.source.substrait) {
    grpc::ClientContext call;
    runner.run_substrait(read_file(*flags.source.substrait), call);
  } else if (flags.source.given() || isatty(STDIN_FILENO) == 0) {
    run_script(runner, flags.source.sql());
  } else {
    run_shell(runner);
  }
}

}  // namespace

void add_sql_command(CLI::App& program) {
  const auto flags = std::make_shared<SqlFlags>();
  CLI::App& command = *program.add_subcommand(
      "sql", "Run SQL statements; with none given, start an interactive shell");
  flags->source.add_to(command);
  command.add_option("--format", flags->format, "The output format of result rows")
      ->check(CLI::IsMember(row_formats()))
      ->capture_default_str();
  flags->client.add_to(command);
  command.footer(R"(Examples:
  sextant sql --data-dir data -c "SELECT count(*) FROM orders"
  sextant sql --server 127.0.0.1:7470 -f report.sql --format csv)");
  command.callback([flags] { run_sql(*flags); });
}

}  // namespace sextant::cli
