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

// Which forms of a query an engine has, and the faults that a query must steer around.
struct QueryForms {
  enum class SemiJoin : uint8_t { Exists, LeftOnly, EitherSide };
  enum class BuiltInput : uint8_t { NotByPlace, First, Second };

  bool has_materialized_ctes = false;
  bool has_recursion = false;
  // Otherwise they take only constants, and only a literal integer up to `largest_limit`.
  bool has_expressions_in_values_and_limit = false;
  uint64_t largest_limit = UINT64_MAX;
  bool has_filter_in_aggregates = true;
  bool ranking_needs_order = false;
  bool needs_distinct_result_names = false;
  // A table in the schema `public` is named with it, if the request has a search path.
  bool has_public_schema = false;
  // A table may have heirs, whose rows ONLY leaves out.
  bool has_heirs = false;
  // A query can ask it which table a name leads to.
  bool resolves_names = false;
  // The settings that pin its joins reach every connection of the database.
  bool pins_whole_database = false;
  // Its parser takes little nesting, and it inlines all that WITH names.
  bool wants_subqueries_in_with = false;

  // Otherwise each join needs a subquery around it: to keep its place, or for a hint to name.
  bool keeps_nested_joins = false;
  SemiJoin semi_join = SemiJoin::EitherSide;
  BuiltInput built_input = BuiltInput::NotByPlace;
  // It can be told its motions. It builds the input that it broadcasts, and broadcasts one for
  // every nested loop.
  bool has_motions = false;
  // It probes an index under a grouping only if the grouping is correlated.
  bool probes_groups_by_lateral = false;
  bool full_join_needs_equality = false;
  // Otherwise it hashes only on `=`, and not on IS NOT DISTINCT FROM.
  bool hashes_null_safe_equality = false;
  // The column that USING shares has the common type of both sides, and not that of the first.
  bool using_unifies_types = false;
  // `(a, b) IN (SELECT ...)` compares field by field, and not as one value.
  bool compares_rows_by_field = false;
  // However it orders text by default, only the same bytes are equal.
  bool equates_text_by_bytes = false;
  // A subquery's second column named `a` is renamed `a_1`.
  bool numbers_repeated_names = false;
  // The type of GROUPING(...), unless that is the type of the literal 1.
  std::string_view grouping_type;
  // It drops an OFFSET 0, but moves nothing past an expression with this volatile call. Empty if an
  // OFFSET keeps a subquery's expressions within it.
  std::string_view fence_call;

  // Its NOT IN ignores NULLs, and a correlated aggregate over no rows gives NULL whatever is made
  // of it. It also fails on the forms that keep a subquery's errors from rows that it would spare.
  // Its EXCEPT ALL and INTERSECT ALL do not count repeats.
  bool mistakes_subqueries = false;
  // It may apply the LIMIT of a correlated EXISTS before the correlation.
  bool mistakes_correlated_limits = false;
  // count(DISTINCT 4) is 1 even over no rows.
  bool groups_by_distinct_constants = false;
  // With a sort that a window makes needless, it drops the LIMIT that went with it.
  bool drops_limits_under_windows = false;
  // It takes a NULL in the condition of a CASE for true.
  bool mistakes_null_conditions = false;
  // It confuses the columns of a semi or anti join without keys, and of a function in FROM.
  bool misplans_nested_loops = false;
  // A semi or anti join of which no column is read gives a row for each matching pair.
  bool semi_join_needs_a_column = false;
  // A join's filter passes through a limit, and through a grouping to a scan that may read it half
  // built. Both lose rows.
  bool leaks_join_filters = false;
  // It confuses columns when it turns a bound on a plain row number into a grouping.
  bool misplans_bounded_row_numbers = false;
  // Over no rows it leaves out the row of an empty grouping set.
  bool omits_total_of_no_rows = false;
  bool drops_repeated_grouping_sets = false;
  // Its Substrait departs from the specification: see docs/reference/substrait.md.
  bool reads_substrait_by_names = false;
};

// What the SQL of a plan holds, as far as that decides what an engine will do with it.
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

// The declared name and the qualifier of the column that a name in a query resolves to. Nothing if
// it is not simply a column.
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

  // Pinning. The hint goes after SELECT; `built` is the alias of the input that is built.
  virtual std::string join_hint(JoinMethod method, bool broadcasts,
                                std::string_view built) const = 0;
  // What denies it the method that suffers most from a wrong estimate, if it has such a one.
  virtual std::optional<SessionSetting> restriction() const { return {}; }
  // Whether that method can be of no use to the plan.
  virtual bool is_restriction_harmless(const PinnedPlan& /*plan*/) const { return false; }
  // The choices that it will make again for itself.
  virtual std::vector<std::string> unpinned(const PinnedPlan& plan) const = 0;

  // Its own SQL that checks the facts.
  virtual Guard guard(const GuardRequest& request) const = 0;

  // For a query that came in another dialect.
  virtual std::unique_ptr<Translator> translator(ExprFactory& exprs) const = 0;
  virtual SessionSetting utc_setting() const = 0;

  // For a query that came in its own. The functions that are known without an import.
  virtual const EngineCatalog& common_functions() const = 0;
  // What it calls a column without an alias. Nothing where Sextant cannot be sure.
  virtual std::optional<std::string> column_name(const sql::ast::Expr& expr,
                                                 ColumnLookup lookup) const = 0;
  // What gives sum(sum(x)) the type of sum(x). Nothing where that type is not known for sure.
  virtual std::optional<Wrapping> sum_of_sums(DataType summed, Certainty certainty) const = 0;
  // An integer or a decimal times a count, with no digit lost, whose sum has the type of a sum of
  // sums.
  virtual std::optional<BinaryText> times_count(DataType /*summed*/) const { return {}; }
  // What gives exactly the avg of integers or decimals, from their sum and their count.
  virtual std::optional<BinaryText> sum_over_count() const { return {}; }
  // The same for any type, even if the text is only worth its cost where it saves moving the rows.
  virtual std::optional<BinaryText> mean_from_parts(DataType /*averaged*/,
                                                    Certainty /*certainty*/) const {
    return {};
  }
};

}  // namespace sextant
