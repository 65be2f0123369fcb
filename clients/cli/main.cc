#include <exception>
#include <iostream>

#include "clients/cli/commands.h"
#include "clients/cli/terminal.h"

int main(int argc, char** argv) {
  using namespace sextant::cli;
  try {
    CLI::App program("Sextant, a query optimizer that runs as a service", "sextant");
    program.set_version_flag("--version", "sextant " SEXTANT_VERSION);
    program.require_subcommand(0, 1);
    program.get_formatter()->enable_footer_formatting(false);
    add_serve_command(program);
    add_proxy_command(program);
    add_stats_command(program);
    add_sql_command(program);
    add_plan_command(program);
    add_load_command(program);
    add_profile_command(program);
    add_history_command(program);
    add_advise_command(program);
    add_replay_command(program);
    add_catalog_command(program);
    add_backup_commands(program);
    add_repair_command(program);
    add_completion_command(program);
    program.footer(R"(Examples:
  sextant stats push orders orders.parquet --data-dir data
  sextant plan -c "SELECT count(*) FROM orders" --segments 8 --data-dir data
  sextant serve --data-dir data)");
    CLI11_PARSE(program, argc, argv);
    if (program.get_subcommands().empty()) {
      std::cerr << program.help();
      return 1;
    }
    flush_results();
  } catch (const std::exception& failure) {
    print_error(failure);
    return 1;
  }
  return 0;
}
