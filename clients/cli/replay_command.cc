#include <memory>

#include "clients/cli/commands.h"
#include "clients/cli/connection.h"
#include "clients/cli/plan_output.h"
#include "clients/cli/source.h"
#include "clients/cli/terminal.h"
#include "server/log.h"
#include "server/planning/plan_call.h"
#include "server/work_pool.h"

namespace sextant::cli {
namespace {

struct ReplayFlags {
  std::string file;
  std::vector<std::string> settings;
  PlanOutput output;
};

void run_replay(const ReplayFlags& flags) {
  server::start_logging(server::LogLevel::Off);
  v1::PlanRequest wishes;
  flags.output.ask_for(wishes);
  auto& settings = *wishes.mutable_settings();
  if (const std::optional<std::string> width = text_width_of_terminal())
    settings["text_width"] = *width;
  for (const auto& [name, value] : read_set_flags(flags.settings)) settings[name] = value;
  const std::string dump = read_text_file(flags.file);

  v1::PlanResponse response;
  std::exception_ptr failure;
  // Plan on a pool's thread, whose stack is deep enough. The pool's destructor waits for the job.
  server::WorkPool("replay", 1, 1).post([&] {
    failure = server::attempt([&] { response = server::replay(dump, wishes); });
  });
  if (failure) std::rethrow_exception(failure);
  flags.output.print(response);
}

}  // namespace

void add_replay_command(CLI::App& program) {
  const auto flags = std::make_shared<ReplayFlags>();
  CLI::App& command =
      *program.add_subcommand("replay", "Plan a dumped request again, with no server");
  command.add_option("FILE", flags->file, "A dump written by `sextant plan --format dump`")
      ->required();
  flags->output.add_to(command, /*offers_dump=*/false);
  command
      .add_option("--set", flags->settings, "Override one of the dump's settings; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.footer(R"(Examples:
  sextant replay problem.json --why
  sextant replay problem.json --set disabled_rules=eager_aggregation)");
  command.callback([flags] { run_replay(*flags); });
}

}  // namespace sextant::cli
