#include <absl/strings/str_cat.h>
#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <iostream>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/source.h"
#include "clients/cli/terminal.h"
#include "optimizer/types/error.h"
#include "sextant/v1/planner.grpc.pb.h"

namespace sextant::cli {
namespace {

struct PlanFlags {
  ClientFlags client;
  SourceFlags source;
  std::string engine;
  std::optional<std::string> segments;
  std::string format = "text";
  bool rewrite_only = false;
};

std::string plan_as_json(const v1::PlanResponse& response) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  // 0 is a position in a list, or an estimate, like any other.
  options.always_print_fields_with_no_presence = true;
  std::string json;
  const absl::Status status = google::protobuf::util::MessageToJsonString(response, &json, options);
  if (!status.ok()) throw Error(ErrorCode::Internal, status.ToString());
  return json;
}

// Standard output gets a script that ends in the query. The rest is for the person who runs it.
std::string plan_as_script(const v1::SqlBundle& bundle) {
  if (bundle.keep_original()) print_warning("no gain is expected; keep the original query");
  for (const std::string& choice : bundle.unpinned()) std::cerr << "not pinned: " << choice << '\n';
  for (const std::string& statement : bundle.restore()) {
    std::cerr << "afterwards: " << statement << ";\n";
  }
  std::string script;
  for (const std::string& statement : bundle.settings()) absl::StrAppend(&script, statement, ";\n");
  return absl::StrCat(script, bundle.query(), ";\n");
}

void print_plan(const PlanFlags& flags) {
  const bool as_text = flags.format == "text";
  const bool as_sql = flags.format == "sql";
  const bool as_substrait = flags.format == "substrait";
  if (!as_text && !as_sql && !as_substrait && flags.format != "json") {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("--format ", flags.format,
                             " is not supported; use text, json, sql or substrait"));
  }
  if (flags.rewrite_only && !as_sql) throw CLI::RequiresError("--rewrite-only", "--format sql");
  if (as_substrait && isatty(STDOUT_FILENO) != 0) {
    throw Error(ErrorCode::InvalidArgument, "Substrait is binary; send it to a file or a pipe");
  }
  if (!flags.source.given()) throw CLI::RequiredError("One of -c, -f and --substrait");
  v1::PlanRequest request;
  if (flags.source.substrait) {
    request.set_substrait(read_file(*flags.source.substrait));
  } else {
    request.set_sql(flags.source.sql());
  }
  request.set_engine(flags.engine);
  if (as_text) request.add_renderings(v1::RENDERING_TEXT);
  if (as_substrait) request.add_renderings(v1::RENDERING_SUBSTRAIT);
  if (as_sql) {
    request.add_renderings(flags.rewrite_only ? v1::RENDERING_SQL_REWRITE_ONLY : v1::RENDERING_SQL);
  }

  Connection connection(flags.client);
  if (flags.segments) connection.set("segments", flags.segments);
  connection.add_settings(*request.mutable_settings());
  grpc::ClientContext context;
  v1::PlanResponse response;
  connection.check(v1::Planner::NewStub(connection.channel())->Plan(&context, request, &response));
  for (const std::string& warning : response.warnings()) print_warning(warning);
  if (as_sql) {
    std::cout << plan_as_script(response.sql());
  } else if (as_substrait) {
    std::cout << response.substrait();
  } else {
    std::cout << (as_text ? response.text() : plan_as_json(response));
  }
}

}  // namespace

void add_plan_command(CLI::App& program) {
  const auto flags = std::make_shared<PlanFlags>();
  CLI::App& command = *program.add_subcommand("plan", "Show the plan for one query");
  flags->source.add_to(command);
  command.add_option("--engine", flags->engine, "Default: sextant. See `sextant profile list`")
      ->type_name("NAME");
  command.add_option("--segments", flags->segments, "Default: those of the engine's profile")
      ->type_name("N");
  command.add_option("--format", flags->format, "text (default), json, sql or substrait")
      ->type_name("FORMAT");
  command.add_flag("--rewrite-only", flags->rewrite_only, "SQL without settings or hints");
  flags->client.add_to(command);
  command.callback([flags] { print_plan(*flags); });
}

}  // namespace sextant::cli
