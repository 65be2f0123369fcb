#include "clients/cli/history_text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "optimizer/types/printable.h"
#include "optimizer/types/utf8.h"

namespace sextant::cli {
namespace {

std::string duration_text(double seconds) {
  constexpr double kHour = 3600;
  if (std::abs(seconds) >= kHour) return absl::StrFormat("%.1f h", seconds / kHour);
  if (std::abs(seconds) >= 1) return absl::StrFormat("%.1f s", seconds);
  return absl::StrFormat("%.1f ms", 1e3 * seconds);
}

constexpr std::string_view kEstimateNote =
    "\n~ marks an estimate, by cost alone, of what could be saved. That shape was only observed.\n";

std::string saving_text(const v1::Shape& shape) {
  return shape.has_estimated_saving_seconds()
             ? "~" + duration_text(shape.estimated_saving_seconds())
             : duration_text(shape.saved_seconds());
}

// Describes the form that the shape usually runs in: the choice for its class of literals with the
// most runs.
std::string usual_choice(const v1::Shape& shape) {
  if (shape.has_estimated_saving_seconds()) return "as written, observed";
  const auto usual = std::ranges::max_element(shape.classes(), {}, &v1::Shape::LiteralClass::runs);
  if (usual == shape.classes().end()) return {};
  const auto chosen = std::ranges::find_if(usual->candidates(), &v1::Shape::Candidate::chosen);
  const std::string name = chosen != usual->candidates().end() ? chosen->name() : "by cost";
  return shape.has_pinned() ? absl::StrCat("pinned to ", shape.pinned()) : name;
}

}  // namespace

std::string shapes_text(const v1::ListShapesResponse& listed) {
  constexpr int64_t kShownCharacters = 60;
  constexpr std::string_view kLine = "%-16s %8s %10s %10s  %-27s %s\n";
  std::string text = absl::StrFormat(kLine, "shape", "runs", "used", "saved", "runs as", "query");
  for (const v1::Shape& shape : listed.shapes()) {
    const std::string query = absl::StrReplaceAll(shape.text(), {{"\n", " "}});
    absl::StrAppendFormat(&text, kLine, shape.id(), absl::StrCat(shape.runs()),
                          duration_text(shape.used_seconds()), saving_text(shape),
                          usual_choice(shape),
                          query.substr(0, utf8_offset(query, kShownCharacters)));
  }
  if (std::ranges::any_of(listed.shapes(), &v1::Shape::has_estimated_saving_seconds))
    text += kEstimateNote;
  return printable(text);
}

std::string shape_text(const v1::Shape& shape) {
  std::string text = absl::StrFormat(
      "%s\n\nshape %s, for %s%s%s\nruns: %d, used: %s, saved: %s\n", shape.text(), shape.id(),
      shape.engine(), shape.database().empty() ? "" : " on ", shape.database(), shape.runs(),
      duration_text(shape.used_seconds()), saving_text(shape));
  for (const v1::Shape::LiteralClass& literals : shape.classes()) {
    absl::StrAppendFormat(&text, "\nFor literals with which %s are expected (runs: %d):\n",
                          duration_text(literals.expected_seconds()), literals.runs());
    for (const v1::Shape::Candidate& candidate : literals.candidates()) {
      absl::StrAppendFormat(&text, "%s %2d  %-27s  runs: %-6d %s\n", candidate.chosen() ? "*" : " ",
                            candidate.number(), candidate.name(), candidate.runs(),
                            candidate.verdict());
      if (candidate.seconds().empty()) continue;
      const auto add_time = [](std::string* out, double seconds) {
        *out += duration_text(seconds);
      };
      absl::StrAppend(&text, "      latest: ", absl::StrJoin(candidate.seconds(), ", ", add_time),
                      "\n");
    }
  }
  if (shape.has_estimated_saving_seconds()) text += kEstimateNote;
  return printable(text);
}

}  // namespace sextant::cli
