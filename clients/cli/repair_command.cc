#include <iostream>
#include <memory>
#include <string>

#include "clients/cli/commands.h"
#include "optimizer/types/printable.h"
#include "server/repair.h"

namespace sextant::cli {

void add_repair_command(CLI::App& program) {
  const auto data_dir = std::make_shared<std::string>();
  CLI::App& command = *program.add_subcommand(
      "repair", "Recover what a damaged data directory still holds, and say what is lost");
  command
      .add_option("--data-dir", *data_dir,
                  "The data directory to repair; no server may be using it")
      ->type_name("DIR")
      ->required();
  command.footer("A repair deletes nothing.\n\nExample:\n  sextant repair --data-dir data");
  command.callback([data_dir] {
    for (const std::string& line : server::repair(*data_dir)) std::cout << printable(line) << '\n';
  });
}

}  // namespace sextant::cli
