#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/catalog/dialect_id.h"

namespace sextant {

inline constexpr uint32_t kMaxSegments = 4096;
inline constexpr uint32_t kMaxReorderLimit = 64;
inline constexpr uint32_t kNarrowestPage = 60;
inline constexpr uint32_t kWidestPage = 10'000;

// How rows that arrived after the statistics are estimated.
enum class TimePrediction : uint8_t {
  Off,
  Mirror,    // as many as arrived in the same length of time before them
  Adaptive,  // the same, corrected by all the evidence at hand
};

// What is done with the rows that plans really produced.
enum class FeedbackMode : uint8_t {
  Off,
  Use,    // those that have been reported replace estimates
  Learn,  // and Sextant's own executor reports its rows too
};

// When a bundle advises Sextant's form over the query as written.
enum class PlanUse : uint8_t {
  Measured,  // by the plan history, and cautiously by cost without any
  Expected,  // by cost
  Always,
};

// What a request may set. The server keeps none of it between requests.
struct Settings {
  std::optional<uint32_t> segments;     // unset: those of the engine profile
  DialectId dialect = kDefaultDialect;  // of the request's SQL
  std::vector<std::string> search_path;
  std::string database;  // whose imported tables and functions the query means; empty: any
  std::vector<std::string> disabled_rules;
  int64_t now = 0;  // microseconds since 1970, UTC
  uint32_t batch_rows = 2048;
  // Bytes past which an operator spills, even if the server has memory to spare.
  uint64_t operator_memory = UINT64_MAX;
  // Pairs of relation sets that join enumeration may list for one form of a query, however costly.
  uint64_t join_budget = 100'000;
  // Joins of more relations than this keep their written order.
  uint32_t reorder_limit = kMaxReorderLimit;  // set only to plan as an engine would
  // Not 0: costs are scaled by factors drawn from this seed, so that unlikely plans get tested.
  uint64_t cost_seed = 0;
  TimePrediction time_prediction = TimePrediction::Adaptive;
  FeedbackMode feedback = FeedbackMode::Use;
  uint32_t text_width = 100;  // of a plan as text
  // SQL for an engine must name each column of its result as the query does there. A client that
  // asks the engine for the names turns this off.
  bool exact_names = true;
  PlanUse use_plan = PlanUse::Measured;
  // SQL may be pinned by settings that reach the database's other connections.
  bool pin_database = false;
  // The values of parameters only inform estimates. SQL keeps the parameters, for a driver to bind.
  bool keep_parameters = false;
  std::vector<std::string> parameter_names;  // of the values, if the query calls them by name
  // The server may reuse an earlier plan.
  bool plan_cache = true;
  // Fragments are to run as separate queries, so nothing but rows passes from one to another. The
  // server sets it by the renderings that are asked for.
  bool isolates_fragments = false;
  // Record where each estimate came from.
  bool cost_trace = false;
  // Check the plan after every rule.
  bool verify_plans = false;

  // Throws InvalidArgument for an unknown name or a bad value.
  void set(std::string_view name, std::string_view value);
  static void check_name(std::string_view name);
};

}  // namespace sextant
