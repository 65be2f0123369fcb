#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/json.h"
#include "clients/cli/plan_output.h"
#include "clients/cli/source.h"
#include "sextant/v1/planner.grpc.pb.h"

namespace sextant::cli {
namespace {

struct PlanFlags {
  ClientFlags client;
  SourceFlags source;
  PlanOutput output;
  std::string engine;
  std::optional<std::string> segments;
  std::vector<std::string> what_if;
};

v1::WhatIf read_what_if(const Connection& connection, const std::string& flag) {
  v1::WhatIf change;
  from_typed_json(flag.contains('{') ? flag : read_text_file(flag), "--what-if", change);
  if (change.table().schema().empty())
    *change.mutable_table() = connection.table_name(change.table().name());
  return change;
}

void print_plan(const PlanFlags& flags) {
  v1::PlanRequest request;
  flags.output.ask_for(request);
  if (!flags.source.given()) throw CLI::RequiredError("One of -c, -f and --substrait");
  if (flags.source.substrait) {
    request.set_substrait(read_file(*flags.source.substrait));
  } else {
    request.set_sql(flags.source.sql());
  }
  request.set_engine(flags.engine);

  Connection connection(flags.client);
  if (flags.segments) connection.set("segments", flags.segments);
  connection.add_settings(*request.mutable_settings());
  for (const std::string& flag : flags.what_if)
    *request.add_what_if() = read_what_if(connection, flag);
  flags.output.print(connection.call(&v1::Planner::Stub::Plan, request));
}

}  // namespace

void add_plan_command(CLI::App& program) {
  const auto flags = std::make_shared<PlanFlags>();
  CLI::App& command = *program.add_subcommand("plan", "Show the plan for one query");
  flags->source.add_to(command);
  command
      .add_option("--engine", flags->engine,
                  "The engine profile to plan for, from `sextant profile list`; default: sextant")
      ->type_name("NAME");
  command
      .add_option("--segments", flags->segments,
                  "The number of segments (parallel workers) to plan for; default: the number in "
                  "the engine's profile")
      ->type_name("N");
  command
      .add_option("--what-if", flags->what_if,
                  "Plan as if a table had other statistics, indexes or distribution. Takes JSON or "
                  "a JSON file; may be repeated")
      ->type_name("JSON")
      ->allow_extra_args(false);
  flags->output.add_to(command, /*offers_dump=*/true);
  flags->client.add_to(command);
  command.footer(R"(Examples:
  sextant plan --data-dir data --segments 8 -c "SELECT count(*) FROM orders"
  sextant plan --data-dir data -f query.sql --format html > plan.html
  sextant plan --data-dir data -f query.sql --engine duckdb --format sql
  sextant plan --data-dir data -f query.sql \
      --what-if '{"table": "orders", "statistics": {"rows": 1e9}}')");
  command.callback([flags] { print_plan(*flags); });
}

}  // namespace sextant::cli
