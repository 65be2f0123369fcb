#pragma once

#include <CLI/CLI.hpp>

// These functions register the commands. A command runs during the parsing of the command line, and
// throws if it fails.

namespace sextant::cli {

void add_serve_command(CLI::App& program);
void add_proxy_command(CLI::App& program);
void add_stats_command(CLI::App& program);
void add_sql_command(CLI::App& program);
void add_plan_command(CLI::App& program);
void add_load_command(CLI::App& program);
void add_profile_command(CLI::App& program);
void add_history_command(CLI::App& program);
void add_advise_command(CLI::App& program);
void add_replay_command(CLI::App& program);
void add_catalog_command(CLI::App& program);
void add_backup_commands(CLI::App& program);
void add_repair_command(CLI::App& program);
void add_completion_command(CLI::App& program);

}  // namespace sextant::cli
