#include "tests/plans/plan_file.h"

#include <fstream>
#include <stdexcept>
#include <utility>

namespace sextant {

std::vector<PlanCase> read_plan_file(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::vector<PlanCase> cases;
  PlanCase next;
  std::string line;
  int number = 0;
  const auto read_line = [&] { return ++number, static_cast<bool>(std::getline(file, line)); };
  while (read_line()) {
    if (line.empty() || line.starts_with('#')) {
      next.preamble += line + "\n";
      continue;
    }
    next.line = number;
    next.header = line;
    while (read_line() && !line.empty() && line != "----") next.input += line + "\n";
    const bool expects = line == "----";
    while (expects && read_line() && line != "====") next.expected += line + "\n";
    cases.push_back(std::exchange(next, {.preamble = expects ? "" : "\n"}));
  }
  return cases;
}

void write_plan_file(const std::filesystem::path& path, const std::vector<PlanCase>& cases) {
  std::ofstream file(path);
  for (const PlanCase& one : cases) {
    file << one.preamble << one.header << "\n" << one.input;
    if (!one.expected.empty()) file << "----\n" << one.expected << "====\n";
  }
}

}  // namespace sextant
