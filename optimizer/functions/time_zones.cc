// AT TIME ZONE, which converts an instant to a zone's local time, or a local time to an instant.

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>

#include "optimizer/functions/families.h"
#include "optimizer/functions/kernel_loops.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/error.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

using Zone = std::chrono::time_zone;

// Returns nullptr for UTC. Abbreviations and bare offsets are refused, since engines read them
// differently.
const Zone* zone_named(std::string_view name) {
  const auto is_named = [&](std::string_view other) { return absl::EqualsIgnoreCase(name, other); };
  if (std::ranges::any_of(std::array{"UTC", "GMT", "Z"}, is_named)) return nullptr;
  if (!name.contains('/')) {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("time zone ", quoted_excerpt(name),
                             " is not supported; name a place, such as America/New_York, or UTC"));
  }
  const std::chrono::tzdb& known = std::chrono::get_tzdb();
  const auto zone = std::ranges::find_if(known.zones, is_named, &Zone::name);
  if (zone != known.zones.end()) return &*zone;
  const auto link = std::ranges::find_if(known.links, is_named, &std::chrono::time_zone_link::name);
  if (link == known.links.end())
    fail_argument(absl::StrCat("unknown time zone ", quoted_excerpt(name)));
  return known.locate_zone(link->target());
}

// The zone's offset from UTC at an instant or a local time. A local time that a clock change
// skipped gets the offset from before the change. One that occurred twice gets the offset from
// after it.
int64_t offset_micros(const Zone& zone, int64_t micros, bool is_clock_time) {
  // The calendar repeats every 400 years, and so do a zone's latest daylight saving rules.
  constexpr int64_t kCycle = 146'097 * int64_t{86'400};
  int64_t count = std::max(floor_divide(micros, kMicrosPerSecond), -kCycle);
  if (count > 2 * kCycle) count = kCycle + (count % kCycle);
  const std::chrono::seconds since_1970(count);
  if (!is_clock_time)
    return zone.get_info(std::chrono::sys_seconds(since_1970)).offset.count() * kMicrosPerSecond;
  const std::chrono::local_info info = zone.get_info(std::chrono::local_seconds(since_1970));
  const bool came_twice = info.result == std::chrono::local_info::ambiguous;
  return (came_twice ? info.second : info.first).offset.count() * kMicrosPerSecond;
}

std::optional<Signature> resolve_zone_shift(std::span<const DataType> arguments) {
  const bool is_clock_time = arguments.size() == 2 && arguments[1] == kTimestamp;
  const DataType from = is_clock_time ? kTimestamp : kTimestampTz;
  if (!resolve_fixed(arguments, {kString, from}, from)) return std::nullopt;
  return Signature{{kString, from}, is_clock_time ? kTimestampTz : kTimestamp, true};
}

KernelPointer zone_shift_kernel(const Signature& signature, Constants /*constants*/) {
  return row_kernel([is_clock_time = signature.result == kTimestampTz, name = std::string("UTC"),
                     zone = static_cast<const Zone*>(nullptr)](Arguments args, size_t row,
                                                               VectorBuffer& result) mutable {
    if (const auto wanted = read_argument<std::string_view>(args[0], row); wanted != name) {
      zone = zone_named(wanted);
      name = wanted;
    }
    const int64_t micros = read_argument<Timestamp>(args[1], row).micros;
    const int64_t offset = zone != nullptr ? offset_micros(*zone, micros, is_clock_time) : 0;
    const Int128 shifted = Int128{micros} + (is_clock_time ? -offset : offset);
    if (!is_valid_timestamp(shifted)) fail_out_of_range(kTimestamp);
    write_result(result, row, Timestamp{static_cast<int64_t>(shifted)});
  });
}

constexpr std::array kZoneFunctions{
    ScalarFunction{.name = "timezone",
                   .resolve = resolve_zone_shift,
                   .make_kernel = zone_shift_kernel,
                   .cost = 60},
};

}  // namespace

std::span<const ScalarFunction> time_zone_functions() { return kZoneFunctions; }

}  // namespace sextant
