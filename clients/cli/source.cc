#include "clients/cli/source.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <utf8_validity.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include "optimizer/types/error.h"

namespace sextant::cli {

std::string read_file(const std::string& path) {
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& input = path == "-" ? std::cin : file;
  std::string bytes;
  std::array<char, 65'536> block{};
  while (input.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), input.gcount());
  }
  if (!input.eof()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return bytes;
}

std::string read_text_file(const std::string& path) {
  const std::string bytes = read_file(path);
  const std::string what = path == "-" ? "the input" : path;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw Error(ErrorCode::InvalidArgument, what + " is UTF-16; save it as UTF-8");
  }
  check_utf8(bytes, what);
  return std::string(absl::StripPrefix(bytes, "\xEF\xBB\xBF"));
}

void check_utf8(std::string_view text, std::string_view what) {
  const std::string_view valid = text.substr(0, utf8_range::SpanStructurallyValid(text));
  if (valid.size() == text.size()) return;
  throw Error(ErrorCode::InvalidArgument, absl::StrCat("line ", std::ranges::count(valid, '\n') + 1,
                                                       " of ", what, " is not UTF-8"));
}

void SourceFlags::add_to(CLI::App& app) {
  CLI::Option* text =
      app.add_option("-c,--command", command, "The SQL text itself")->type_name("SQL");
  CLI::Option* script =
      app.add_option("-f,--file", file,
                     "Read the SQL from this file, or from standard input if it is -")
          ->type_name("FILE")
          ->excludes(text);
  app.add_option("--substrait", substrait,
                 "Read a Substrait plan, binary or JSON, from this file instead of SQL")
      ->type_name("FILE")
      ->excludes(text, script);
}

std::string SourceFlags::sql() const {
  if (!command) return read_text_file(file.value_or("-"));
  check_utf8(*command, "the command");
  return *command;
}

}  // namespace sextant::cli
