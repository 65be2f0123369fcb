#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <array>
#include "optimizer/ast/ast.h"
#include "optimizer/catalog/engine_catalog.h"
#include "optimizer/catalog/engine_profile.h"
#include "optimizer/dialects/guard.h"
#include "optimizer/dialects/spelling.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/physical.h"

namespace sextant {

class Translator;

// Which forms of SQL an engine supports, and the engine's bugs that generated SQL must avoid.
struct QueryForms {
  enum class SemiJoin : uint8_t { Exists, LeftOnly, EitherSide };
  enum class BuiltInput : uint8_t { NotByPlace, First, Second };

  bool has_materialized_ctes = false;
  bool has_recursion = false;
  // If false, VALUES takes only constants, and LIMIT only a literal integer up to `largest_limit`.
  bool has_expressions_in_values_and_limit = false;
  uint64_t largest_limit = UINT64_MAX;
  bool has_filter_in_aggregates = true;
  bool ranking_needs_order = false;
  bool needs_distinct_result_names = false;
  // The engine has a schema `public`. Its tables are qualified with it if the request has a search
  // path.
  bool has_public_schema = false;
  // A table may have heirs, whose rows ONLY leaves out.
  bool has_heirs = false;
  // A guard can ask the engine which table a name resolves to.
  bool resolves_names = false;
  // The settings that pin joins affect every connection to the database.
  bool pins_whole_database = false;
  // Subqueries are written in WITH, because the engine's parser allows little nesting and it
  // inlines every CTE.
  bool wants_subqueries_in_with = false;

  // The engine keeps joins as they are nested in FROM. If false, each join needs a subquery around
  // it, either to keep its place or for a hint to name.
  bool keeps_nested_joins = false;
  SemiJoin semi_join = SemiJoin::EitherSide;
  BuiltInput built_input = BuiltInput::NotByPlace;
  // Hints can set the engine's motions. It builds the input that it broadcasts, and broadcasts one
  // input of every nested loop.
  bool has_motions = false;
  // The engine probes an index below a grouping only if the grouping is a correlated subquery.
  bool probes_groups_by_lateral = false;
  bool full_join_needs_equality = false;
  // The engine can hash join on IS NOT DISTINCT FROM, and not only on `=`.
  bool hashes_null_safe_equality = false;
  // The column that USING merges has the common type of both sides, and not the type of the first.
  bool using_unifies_types = false;
  // `(a, b) IN (SELECT ...)` compares field by field, and not as one value.
  bool compares_rows_by_field = false;
  // Under the default collation, strings are equal only if their bytes are, however they are
  // ordered.
  bool equates_text_by_bytes = false;
  // A subquery's second column named `a` is renamed `a_1`.
  bool numbers_repeated_names = false;
  // The type of GROUPING(...), or empty if it has the type of the literal 1.
  std::string_view grouping_type;
  // A volatile call that serves as an optimization fence, for an engine that drops OFFSET 0 but
  // moves nothing past a volatile expression. Empty if OFFSET 0 keeps a subquery from being
  // flattened.
  std::string_view fence_call;

  // The engine gets subqueries wrong. Its NOT IN ignores NULLs. A correlated aggregate over no rows
  // gives NULL, whatever expression is around it. It fails on the forms that keep a subquery from
  // raising errors for rows that would not have evaluated it. Its EXCEPT ALL and INTERSECT ALL do
  // not count duplicates.
  bool mistakes_subqueries = false;
  // The engine may apply the LIMIT of a correlated EXISTS before the correlation.
  bool mistakes_correlated_limits = false;
  // count(DISTINCT 4) is 1 even over no rows.
  bool groups_by_distinct_constants = false;
  // When the engine removes a sort that a window makes redundant, it also drops that sort's LIMIT.
  bool drops_limits_under_windows = false;
  // The engine treats a NULL condition in a CASE as true.
  bool mistakes_null_conditions = false;
  // The engine mixes up the columns of a semi or anti join without keys, and of a function in FROM.
  bool misplans_nested_loops = false;
  // A semi or anti join of which no column is read gives a row for each matching pair.
  bool semi_join_needs_a_column = false;
  // The engine pushes a join's runtime filter through a limit, and through a grouping to a scan
  // that may read the filter while it is half built. Both lose rows.
  bool leaks_join_filters = false;
  // The engine mixes up columns when it rewrites a filter such as `row_number() <= k` as a
  // grouping.
  bool misplans_bounded_row_numbers = false;
  // For an empty input, the engine omits the row of the empty grouping set.
  bool omits_total_of_no_rows = false;
  bool drops_repeated_grouping_sets = false;
  // The engine's reading of Substrait departs from the specification: see
  // docs/reference/substrait.md.
  bool reads_substrait_by_names = false;
};

// The properties of a plan's SQL that decide how far an engine will follow the plan.
struct PinnedPlan {
  bool has_joins = false;
  bool has_join_without_conditions = false;
  bool places_every_build_side = true;
  bool is_distributed = false;
  bool has_settings = true;
  std::vector<const Table*> tables;
};

// The text around an expression.
struct Wrapping {
  std::string before;
  std::string after;
};

// The text of an operation on two values: before the first, between them and after the second.
using BinaryText = std::array<std::string_view, 3>;

// Returns the declared name and the qualifier of the column that a name in a query resolves to, or
// nothing if the name is not simply a column.
using ColumnLookup = absl::FunctionRef<std::optional<ColumnInfo>(const sql::ast::ColumnRef&)>;

// An engine that Sextant writes SQL for.
class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  virtual EngineProfile profile() const = 0;
  virtual const Spelling& spelling() const = 0;
  virtual const QueryForms& forms() const = 0;

  // Returns the hint that pins a join, which goes after SELECT. `built` is the build side's alias.
  virtual std::string join_hint(JoinMethod method, bool broadcasts,
                                std::string_view built) const = 0;
  // Returns the setting that disables the join method that suffers most from a wrong estimate, such
  // as PostgreSQL's nested loop. Returns nothing if the engine has no such method.
  virtual std::optional<SessionSetting> restriction() const { return {}; }
  // Whether the plan has no use for the method that restriction() disables.
  virtual bool is_restriction_harmless(const PinnedPlan& /*plan*/) const { return false; }
  // Describes the plan's choices that cannot be pinned, which the engine will make for itself.
  virtual std::vector<std::string> unpinned(const PinnedPlan& plan) const = 0;

  // Writes the guard, which checks the plan's facts in the engine's SQL.
  virtual Guard guard(const GuardRequest& request) const = 0;

  // These two serve a query that came in another dialect.
  virtual std::unique_ptr<Translator> translator(ExprFactory& exprs) const = 0;
  virtual SessionSetting utc_setting() const = 0;

  // The remaining methods serve a native query. This one returns the functions that are known
  // without an import.
  virtual const EngineCatalog& common_functions() const = 0;
  // Returns the engine's name for a result column without an alias, or nothing if Sextant cannot be
  // sure of it.
  virtual std::optional<std::string> column_name(const sql::ast::Expr& expr,
                                                 ColumnLookup lookup) const = 0;
  // Returns the text, such as a cast, that gives sum(sum(x)) the type of sum(x). Returns nothing if
  // that type is not known for sure.
  virtual std::optional<Wrapping> sum_of_sums(DataType summed, Certainty certainty) const = 0;
  // Returns the text that multiplies an integer or a decimal by a count without losing a digit. The
  // sum of such products has the type of a sum of sums.
  virtual std::optional<BinaryText> times_count(DataType /*summed*/) const { return {}; }
  // Returns the text that computes exactly the engine's avg of integers or decimals from their sum
  // and their count.
  virtual std::optional<BinaryText> sum_over_count() const { return {}; }
  // Like sum_over_count(), but for any type. The text may be so costly that it pays only where it
  // saves moving the rows between workers.
  virtual std::optional<BinaryText> mean_from_parts(DataType /*averaged*/,
                                                    Certainty /*certainty*/) const {
    return {};
  }
};

}  // namespace sextant
