#include "clients/cli/plan_output.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <iostream>

#include <absl/strings/strip.h>
#include "clients/cli/json.h"
#include "clients/cli/plan_colours.h"
#include "clients/cli/terminal.h"
#include "optimizer/types/error.h"

namespace sextant::cli {
namespace {

// Returns the bundle as a script for standard output. Notes for the user go to standard error.
std::string plan_as_script(const v1::SqlBundle& bundle) {
  if (bundle.keep_original()) print_warning("no gain is expected; keep the original query");
  for (const std::string& choice : bundle.unpinned()) print_notice("not pinned: " + choice);
  // Once the guard has failed, a transaction runs nothing more, even if the script goes on.
  const bool is_local = bundle.needs_transaction();
  std::string script = is_local ? "BEGIN;\n" : "";
  if (!bundle.guard().empty()) absl::StrAppend(&script, bundle.guard(), ";\n");
  bool needs_restoring = false;
  for (std::string_view statement : bundle.settings()) {
    const bool is_set = is_local && absl::ConsumePrefix(&statement, "SET ");
    needs_restoring |= !is_set;
    absl::StrAppend(&script, is_set ? "SET LOCAL " : "", statement, ";\n");
  }
  for (const std::string& statement : bundle.restore()) {
    if (needs_restoring) print_notice(absl::StrCat("afterwards: ", statement, ";"));
  }
  return absl::StrCat(script, bundle.query(), ";\n", is_local ? "COMMIT;\n" : "");
}

}  // namespace

void PlanOutput::add_to(CLI::App& command, bool offers_dump) {
  std::vector<std::string> formats{"text", "json", "dot", "html", "sql", "substrait"};
  if (offers_dump) formats.emplace_back("dump");
  command.add_option("--format", format, "The output format of the plan")
      ->check(CLI::IsMember(formats))
      ->capture_default_str();
  command.add_flag(
      "--why", why,
      "Also show what each rewrite rule changed, and the next best ways to do each join");
  command.add_flag("--rewrite-only", rewrite_only,
                   "With --format sql, leave out the settings and hints that pin the plan");
  if (offers_dump)
    command.add_flag("--with-values", with_values,
                     "With --format dump, include the statistics that hold values from the tables, "
                     "such as histograms and samples");
}

void PlanOutput::ask_for(v1::PlanRequest& request) const {
  if (rewrite_only && format != "sql") throw CLI::RequiresError("--rewrite-only", "--format sql");
  if (with_values && format != "dump") throw CLI::RequiresError("--with-values", "--format dump");
  if (why && format != "text" && format != "json")
    throw CLI::RequiresError("--why", "--format text or json");
  if (format == "substrait" && isatty(STDOUT_FILENO) != 0) {
    throw Error(ErrorCode::InvalidArgument, "Substrait is binary; send it to a file or a pipe");
  }
  const std::map<std::string, v1::Rendering> renderings{
      {"text", v1::RENDERING_TEXT},
      {"dot", v1::RENDERING_DOT},
      {"html", v1::RENDERING_HTML},
      {"sql", rewrite_only ? v1::RENDERING_SQL_REWRITE_ONLY : v1::RENDERING_SQL},
      {"substrait", v1::RENDERING_SUBSTRAIT},
      {"dump", with_values ? v1::RENDERING_DUMP_WITH_VALUES : v1::RENDERING_DUMP}};
  if (format != "json") request.add_renderings(renderings.at(format));
  if (why) request.add_renderings(v1::RENDERING_REASONS);
}

void PlanOutput::print(const v1::PlanResponse& response) const {
  for (const std::string& warning : response.warnings()) print_warning(warning);
  if (format == "json") {
    // Print zeros too, since 0 is a meaningful index or estimate.
    std::cout << to_json(response, /*every_field=*/true);
  } else if (format == "sql") {
    std::cout << for_output(plan_as_script(response.sql()));
  } else if (format == "text") {
    std::cout << with_colours(why ? response.reasons() + "\n" + response.text() : response.text());
  } else {
    // Only the requested rendering is non-empty.
    std::cout << for_output(response.dot() + response.html() + response.dump() +
                            response.substrait());
  }
}

}  // namespace sextant::cli
