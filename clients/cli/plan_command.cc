#include <absl/strings/str_cat.h>
#include <google/protobuf/util/json_util.h>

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

void print_plan(const PlanFlags& flags) {
  const bool as_text = flags.format == "text";
  if (!as_text && flags.format != "json") {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("--format ", flags.format, " is not supported; use text or json"));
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

  Connection connection(flags.client);
  if (flags.segments) connection.set("segments", flags.segments);
  connection.add_settings(*request.mutable_settings());
  grpc::ClientContext context;
  v1::PlanResponse response;
  connection.check(v1::Planner::NewStub(connection.channel())->Plan(&context, request, &response));
  for (const std::string& warning : response.warnings()) print_warning(warning);
  std::cout << (as_text ? response.text() : plan_as_json(response));
}

}  // namespace

void add_plan_command(CLI::App& program) {
  const auto flags = std::make_shared<PlanFlags>();
  CLI::App& command = *program.add_subcommand("plan", "Show the plan for one query");
  flags->source.add_to(command);
  command.add_option("--engine", flags->engine, "The engine's profile: sextant (default) or mpp")
      ->type_name("NAME");
  command.add_option("--segments", flags->segments, "Default: those of the engine's profile")
      ->type_name("N");
  command.add_option("--format", flags->format, "text (default) or json")->type_name("FORMAT");
  flags->client.add_to(command);
  command.callback([flags] { print_plan(*flags); });
}

}  // namespace sextant::cli
