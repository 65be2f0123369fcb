#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <iostream>
#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/history_text.h"
#include "clients/cli/json.h"
#include "clients/cli/terminal.h"
#include "sextant/v1/history.grpc.pb.h"

namespace sextant::cli {
namespace {

struct HistoryFlags {
  ClientFlags client;
  std::string format = "text";
  std::string order = "used";
  uint32_t limit = 20;
  std::string shape;
  std::string candidate;
  std::vector<std::string> shapes;
  bool all = false;
};

void list_shapes(const HistoryFlags& flags) {
  v1::ListShapesRequest request;
  request.set_limit(flags.limit);
  request.set_by_time_saved(flags.order == "saved");
  const auto response = Connection(flags.client).call(&v1::History::Stub::ListShapes, request);
  std::cout << (flags.format == "json" ? to_json(response, /*every_field=*/true)
                                       : shapes_text(response));
  if (std::cmp_greater(response.total(), response.shapes_size()))
    print_notice(absl::StrCat("of ", response.total(), " shapes; --limit shows more"));
}

void show_shape(const HistoryFlags& flags) {
  v1::GetShapeRequest request;
  request.set_id(flags.shape);
  const v1::Shape shape =
      Connection(flags.client).call(&v1::History::Stub::GetShape, request).shape();
  std::cout << (flags.format == "json" ? to_json(shape, /*every_field=*/true) : shape_text(shape));
}

void pin_shape(const HistoryFlags& flags) {
  v1::PinShapeRequest request;
  request.set_id(flags.shape);
  if (uint32_t number = 0; absl::SimpleAtoi(flags.candidate, &number)) {
    request.set_candidate(number);
  } else if (flags.candidate != "none") {
    throw CLI::ValidationError("CANDIDATE", "give a number from `history show`, or none");
  }
  Connection(flags.client).call(&v1::History::Stub::PinShape, request);
  print_notice(request.has_candidate() ? "pinned" : "measurement decides again");
}

void forget_shapes(const HistoryFlags& flags) {
  if (flags.shapes.empty() && !flags.all) throw CLI::RequiredError("SHAPE or --all");
  v1::ForgetShapesRequest request;
  request.mutable_ids()->Assign(flags.shapes.begin(), flags.shapes.end());
  request.set_all(flags.all);
  const auto response = Connection(flags.client).call(&v1::History::Stub::ForgetShapes, request);
  print_notice(absl::StrCat("shapes forgotten: ", response.forgotten()));
}

void add_history_format(CLI::App& command, HistoryFlags& flags) {
  command.add_option("--format", flags.format, "The output format")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
}

void add_listing_flags(CLI::App& command, HistoryFlags& flags) {
  command
      .add_option("--by", flags.order,
                  "Rank shapes by the time that they have used, or the time that Sextant has saved")
      ->check(CLI::IsMember({"used", "saved"}))
      ->capture_default_str();
  command.add_option("--limit", flags.limit, "The maximum number of shapes to list")
      ->check(CLI::Range(1, 10'000).description(""))
      ->capture_default_str();
  add_history_format(command, flags);
}

}  // namespace

void add_history_command(CLI::App& program) {
  CLI::App& history = *program.add_subcommand(
      "history", "Show how long each form of a query has taken; pin a form, or forget a query");
  history.require_subcommand(0, 1);
  history.footer(R"(Examples:
  sextant history --by saved --server 127.0.0.1:7470
  sextant history show 3fa9 --server 127.0.0.1:7470
  sextant history pin 3fa9 0 --server 127.0.0.1:7470    # always as written)");
  const auto flags = std::make_shared<HistoryFlags>();
  const auto add = [&](const char* name, const char* purpose,
                       void (*run)(const HistoryFlags&)) -> CLI::App& {
    CLI::App& command = *history.add_subcommand(name, purpose);
    flags->client.add_to(command);
    command.callback([flags, run] { run(*flags); });
    return command;
  };
  constexpr const char* kShapeHelp =
      "A shape's id from `sextant history list`, or a unique prefix of it";
  add_listing_flags(
      add("list", "List query shapes (queries without their literals); the default subcommand",
          list_shapes),
      *flags);

  CLI::App& show =
      add("show", "Show a shape's candidate forms, their times, and why one is chosen", show_shape);
  show.add_option("SHAPE", flags->shape, kShapeHelp)->required();
  add_history_format(show, *flags);

  CLI::App& pin = add("pin", "Make a shape always run the given candidate", pin_shape);
  pin.add_option("SHAPE", flags->shape, kShapeHelp)->required();
  pin.add_option("CANDIDATE", flags->candidate,
                 "A candidate's number from `sextant history show`, 0 for the query as written, or "
                 "`none` to remove the pin")
      ->required();

  CLI::App& forget =
      add("forget", "Remove shapes and their measured times from the history", forget_shapes);
  CLI::Option* shapes = forget.add_option("SHAPE", flags->shapes, kShapeHelp);
  forget.add_flag("--all", flags->all, "Forget every shape")->excludes(shapes);

  flags->client.add_to(history);
  add_listing_flags(history, *flags);
  history.callback([flags, &history] {
    if (history.get_subcommands().empty()) list_shapes(*flags);
  });
}

}  // namespace sextant::cli
