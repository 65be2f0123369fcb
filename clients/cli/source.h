#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

namespace sextant::cli {

// The bytes of a file, or of standard input for "-".
std::string read_file(const std::string& path);
// Like read_file, but drops a byte-order mark. Throws InvalidArgument unless the text is UTF-8.
std::string read_text_file(const std::string& path);
// Throws InvalidArgument, naming the first line that is not UTF-8.
void check_utf8(std::string_view text, std::string_view what);

// The flags that say where a query comes from.
struct SourceFlags {
  std::optional<std::string> command;
  std::optional<std::string> file;
  std::optional<std::string> substrait;

  void add_to(CLI::App& app);
  bool given() const { return command || file || substrait; }
  // The SQL that -c or -f gives, or else the text of standard input.
  std::string sql() const;
};

}  // namespace sextant::cli
