#pragma once

#include <CLI/CLI.hpp>

#include "exec/storage/formats/input_options.h"

namespace sextant::cli {

// The flags of every command that reads users' files. `options` must outlive the command.
void add_csv_flags(CLI::App& command, CsvOptions& options);

}  // namespace sextant::cli
