#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "clients/proxy/session/advisor.h"

namespace sextant::proxy {

// Remembers, for all sessions, which shapes are not worth a call to Sextant.
//
// A shape can skip the call in two ways. During a *pause*, as after a refusal, its queries just
// pass through. A *leave* is the server's permission to run a quick query as written a number of
// times. Those runs are timed, and reported together when the leave ends.
class ShapeBook {
 public:
  enum class Route : uint8_t { Ask, Pass, PassAndTime };

  // What the shape's latest run has shown.
  struct LastRun {
    double seconds = 0;
    bool had_large_result = false;
  };

  // With `always_asks`, as for use_plan = always, every query is routed to Ask.
  ShapeBook(Advisor& advisor, bool always_asks) : advisor_(advisor), always_asks_(always_asks) {}

  Route route(uint64_t shape);
  LastRun last_run(uint64_t shape) const;

  // Stops the calls for this shape for `duration`, or until the catalog's generation is no longer
  // `generation`.
  void pause(uint64_t shape, Clock::duration duration, uint64_t generation);
  // Records a run that Sextant was asked about, and sends its report. The response may grant a
  // leave.
  void note_run(uint64_t shape, LastRun run, std::optional<v1::ReportRunRequest> report);
  // Records a run that was routed to PassAndTime.
  void note_unasked(uint64_t shape, double seconds);

 private:
  struct Leave {
    v1::ReportRunResponse granted;
    Clock::time_point ends_at;
    std::vector<double> seconds;
  };

  struct Entry {
    Clock::time_point paused_until;
    uint64_t generation = 0;
    LastRun last_run;
    std::unique_ptr<Leave> leave;
  };

  Entry& entry(uint64_t shape);
  static bool holds(Leave& leave);
  void end(const Leave& leave);

  Advisor& advisor_;
  bool always_asks_;
  absl::flat_hash_map<uint64_t, Entry> entries_;
};

}  // namespace sextant::proxy
