#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "statsstore/history/policy.h"

namespace sextant::history {
namespace {

std::string why_baseline(const Shape& shape, const LiteralClass& literals, const Timing& baseline) {
  if (baseline.candidate() == kOriginal) {
    if (typical_seconds(baseline) <= 2 * shape.call_seconds()) return "too quick for a plan to pay";
    return "no other has been clearly faster";
  }
  const Timing& original = literals.timings(0);
  return absl::StrFormat("%s%.2f times as fast as written", is_timed(original) ? "" : "at least ",
                         typical_seconds(original) / typical_seconds(baseline));
}

}  // namespace

std::string verdict_on(const Shape& shape, const LiteralClass& literals, const Timing& timing) {
  if (shape.has_pinned() && shape.pinned() == timing.candidate()) return "pinned";
  if (timing.failed()) return "failed, or gave another answer";
  if (typical_seconds(timing) == 0) return "not tried yet";
  if (literals.has_baseline() && literals.baseline() == timing.candidate())
    return why_baseline(shape, literals, timing);
  const std::string_view again = timing.stale() ? "; to be tried again" : "";
  if (!is_timed(timing))
    return absl::StrFormat("stopped after %.1f ms%s", 1e3 * timing.exceeded(), again);
  if (!literals.has_baseline()) return "not compared: its callers set no caps";
  const double ratio =
      typical_seconds(timing) / typical_seconds(*find_timing(literals, literals.baseline()));
  if (ratio <= 1) return absl::StrCat("not clearly faster", again);
  return absl::StrFormat("takes %.2f times as long as the fastest%s", ratio, again);
}

}  // namespace sextant::history
