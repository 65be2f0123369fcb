#pragma once

#include "clients/cli/statement_runner.h"

namespace sextant::cli {

// Reads statements from the terminal and runs them, until the user leaves.
void run_shell(StatementRunner& runner);

}  // namespace sextant::cli
