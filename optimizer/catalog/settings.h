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
  Mirror,    // as many rows as arrived in the same length of time before the statistics
  Adaptive,  // the same, corrected by all the evidence at hand
};

// How the actual row counts of executed plans are used.
enum class FeedbackMode : uint8_t {
  Off,
  Use,    // reported row counts replace estimates
  Learn,  // like Use, and Sextant's own executor also reports its row counts
};

// When a bundle advises Sextant's form over the query as written.
enum class PlanUse : uint8_t {
  Measured,  // by the plan history, and cautiously by cost without any
  Expected,  // by cost
  Always,
};

// What a request may set. The server keeps none of it between requests.
struct Settings {
  std::optional<uint32_t> segments;     // if unset, the engine profile's segments
  DialectId dialect = kDefaultDialect;  // the dialect of the request's SQL
  std::vector<std::string> search_path;
  // The database whose imported tables and functions the query refers to. Empty means any.
  std::string database;
  std::vector<std::string> disabled_rules;
  int64_t now = 0;  // microseconds since 1970, UTC
  uint32_t batch_rows = 2048;
  // Bytes past which an operator spills, even if the server has memory to spare.
  uint64_t operator_memory = UINT64_MAX;
  // The most pairs of relation sets that join enumeration may list for one form of a query, however
  // expensive the query is.
  uint64_t join_budget = 100'000;
  // Joins of more relations than this keep their written order.
  uint32_t reorder_limit = kMaxReorderLimit;  // lowered only to imitate an engine's planner
  // If not 0, costs are scaled by random factors drawn from this seed, so that unlikely plans get
  // tested.
  uint64_t cost_seed = 0;
  TimePrediction time_prediction = TimePrediction::Adaptive;
  FeedbackMode feedback = FeedbackMode::Use;
  uint32_t text_width = 100;  // the line width of a plan that is printed as text
  // Whether SQL for an engine must give each result column the name that the original query has in
  // that engine. A client that asks the engine for the names turns this off.
  bool exact_names = true;
  PlanUse use_plan = PlanUse::Measured;
  // Whether a plan may be pinned by settings that also affect the database's other connections.
  bool pin_database = false;
  // The values of parameters only inform estimates. SQL keeps the parameters, for a driver to bind.
  bool keep_parameters = false;
  // The names of the parameter values, if the query refers to its parameters by name.
  std::vector<std::string> parameter_names;
  // The server may reuse an earlier plan.
  bool plan_cache = true;
  // Fragments are to run as separate queries, so nothing but rows passes from one to another. The
  // server sets this according to the renderings that the request asks for.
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
