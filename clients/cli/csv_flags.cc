#include "clients/cli/csv_flags.h"

#include <string>

namespace sextant::cli {
namespace {

char read_delimiter(const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0) {
    throw CLI::ValidationError("--delimiter", "give one character that is no quote, or \"tab\"");
  }
  return text.front();
}

}  // namespace

void add_csv_flags(CLI::App& command, CsvOptions& options) {
  const auto add = [&](const std::string& flag, const std::string& value, const std::string& help,
                       const std::function<void(const std::string&)>& take) {
    return command.add_option_function(flag, take, help)->type_name(value)->group("CSV");
  };
  add("--delimiter", "CHAR", "The character that separates fields, or `tab`; detected by default",
      [&options](const std::string& text) { options.delimiter = read_delimiter(text); });
  command
      .add_flag("--header,!--no-header", options.header,
                "Whether the first line holds the column names")
      ->group("CSV");
  command
      .add_option("--skip-lines", options.skip_lines,
                  "How many lines to skip at the start of each file")
      ->type_name("N")
      ->group("CSV");
  add("--decimal-mark", "MARK", "Whether numbers are written as 1.5 (point) or 1,5 (comma)",
      [&options](const std::string& text) { options.decimal_mark = text == "comma" ? ',' : '.'; })
      ->check(CLI::IsMember({"point", "comma"}));
  add("--date-order", "ORDER",
      "Whether the day or the month comes first in a date such as 01/02/2024",
      [&options](const std::string& text) {
        options.date_order = text == "dmy" ? DateOrder::DayFirst : DateOrder::MonthFirst;
      })
      ->check(CLI::IsMember({"dmy", "mdy"}));
  add("--null", "TEXT", "Text that stands for NULL, in addition to an empty field",
      [&options](const std::string& text) { options.null_text = text; });
  command.add_flag("--trim", options.trim, "Drop the spaces around text that is not in quotes")
      ->group("CSV");
}

}  // namespace sextant::cli
