#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace sextant::cli {

// The flags of every command that runs until it is stopped.
struct ServiceFlags {
  std::string config;
  std::string log_level = "info";
  std::string log_format = "text";

  void add_to(CLI::App& command);
  // Takes the flags that were not given from the environment, and then from the file.
  void fill_in(CLI::App& command) const;
  // Starts the log, and ignores the signals that a write can raise.
  void prepare_process() const;
};

}  // namespace sextant::cli
