#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sextant {

// One case of a .plans file:
//
//   # comments and blank lines
//   COMMAND ARGUMENT...
//   input lines
//   ----
//   expected lines, up to a line of "===="
//
// A case that expects nothing ends at a blank line and has no "----".
struct PlanCase {
  std::string preamble;  // the comments and blank lines before it
  int line = 0;
  std::string header;
  std::string input;
  std::string expected;
};

std::vector<PlanCase> read_plan_file(const std::filesystem::path& path);
void write_plan_file(const std::filesystem::path& path, const std::vector<PlanCase>& cases);

}  // namespace sextant
