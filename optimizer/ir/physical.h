#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "optimizer/catalog/engine_profile.h"
#include "optimizer/ir/logical.h"
#include "optimizer/ir/operators.h"

namespace sextant {

enum class LocusKind : uint8_t {
  Entry,           // on the coordinator
  SingleQE,        // in one process, on any node
  General,         // computable anywhere
  SegmentGeneral,  // stored whole on every segment
  Replicated,      // broadcast to every segment
  Hashed,          // partitioned by key
  HashedOJ,        // as Hashed, but rows with a NULL key may be anywhere
  Strewn,          // partitioned by no known function
};

constexpr bool is_partitioned(LocusKind kind) { return kind >= LocusKind::Hashed; }

// Where the rows of a node are.
struct Locus {
  LocusKind kind = LocusKind::Entry;
  std::span<const ColumnSet> keys;  // of Hashed and HashedOJ: the equal columns at each position
};

// What the busiest segment spends.
struct Cost {
  double cpu = 0;
  double memory = 0;
  double disk = 0;
  double network = 0;

  double total(const CostWeights& weights) const {
    return (cpu * weights.cpu) + (memory * weights.memory) + (disk * weights.disk) +
           (network * weights.network);
  }
  friend Cost operator+(const Cost& a, const Cost& b) {
    return {a.cpu + b.cpu, a.memory + b.memory, a.disk + b.disk, a.network + b.network};
  }
};

// A scan may drop the rows whose column is NULL or not among a hash join's build keys. The filter
// is complete once every instance of the join has built. Ignoring it changes no answer.
struct RuntimeFilterProbe {
  uint32_t filter = 0;
  ColumnId column = kNoColumn;  // of the build key's type
};

struct RuntimeFilterBuild {
  uint32_t filter = 0;
  uint32_t key = 0;  // index in the join's keys
};

// The node publishes the value of `key` in the `rows`-th best row, or group, that it has seen so
// far. Any one instance's value is valid for all.
struct TopKBoundSource {
  uint32_t bound = 0;
  SortKey key;
  uint64_t rows = 0;
};

// A scan may drop the rows that sort strictly after the bound. Ignoring it changes no answer.
struct TopKBoundProbe {
  uint32_t bound = 0;
  SortKey key;
};

// Reads the instance's share of a partitioned table, and all of any other.
struct TableScan {
  TableRef source;
  ExprList filters;  // may read columns that the node does not emit
  std::span<const RuntimeFilterProbe> runtime_filters;
  std::optional<TopKBoundProbe> bound;
  std::span<const uint32_t> partitions;  // to read, if the table has a partitioning
};

struct IndexBound {
  const Expr* value = nullptr;  // null: unbounded
  bool inclusive = false;
};

// The values are constants of their columns' types; a NULL matches nothing. Gives rows in no order.
struct IndexScan {
  TableRef source;
  const Index* index = nullptr;
  ExprList equal;    // for the leading columns
  IndexBound lower;  // on the next column
  IndexBound upper;
  ExprList filters;
  ExprList expressions;  // of an expression index: the keys that `equal` and the bounds are on
};

enum class JoinMethod : uint8_t {
  Hash,
  Merge,       // Inner, Left, Semi or Anti, with both inputs ascending on the one key
  NestedLoop,  // has no keys
};

enum class JoinSide : uint8_t { Left, Right };

// Rows match when the keys are equal and every residual is true; `test` and `mark` are those of
// the logical Join. The input that is not built streams, and the output keeps its order unless
// built rows are emitted too (Full, and anything but Inner that builds its left).
struct PhysicalJoin {
  JoinMethod method = JoinMethod::Hash;
  JoinKind kind = JoinKind::Inner;
  JoinSide build = JoinSide::Right;  // Left only in a hash join: Inner, Left, Full, Semi or Anti
  std::span<const JoinKey> keys;
  ExprList residual;
  const Expr* test = nullptr;
  // The one key is the test of a Mark or Anti hash join, with no residual and no other `test`.
  bool null_aware = false;
  ColumnId mark = kNoColumn;
  std::span<const RuntimeFilterBuild> runtime_filters;
};

// An Inner, Left, Semi or Anti join of its one input with a table, probed by index for each row.
// It keeps the input's order.
//
// If `aggregates` is set, the rows found for one probe that pass `filters` form one group, if there
// are any. It gives one row, of the calls' results and the probed index columns.
struct LookupJoin {
  JoinKind kind = JoinKind::Inner;
  TableRef source;
  const Index* index = nullptr;
  ExprList probe;    // over the input, for the leading index columns, of their types
  ExprList filters;  // over the table
  bool aggregates = false;
  std::span<const AggregateCall> calls;
  ExprList residual;  // over the input and the table's or the group's row
};

enum class AggregateMethod : uint8_t {
  Hash,
  // The rows of a group are adjacent, and agree on the leading column of the order in which their
  // scan, sort or merge gave them. Keeps that order. Never has grouping sets.
  Stream,
};

// A Final phase is an ordinary aggregation, with the combiners of the Partial one's functions.
enum class AggregatePhase : uint8_t {
  Single,
  Partial,  // may emit a group more than once
  Final,
};

struct PhysicalAggregate {
  AggregateMethod method = AggregateMethod::Hash;
  AggregatePhase phase = AggregatePhase::Single;
  Aggregate aggregate;
  std::optional<TopKBoundSource> bound;  // counts groups
};

struct Sort {
  Order order;
};

// A Limit that sorts. A plain Limit in a physical plan takes rows as they come, and has no order.
struct TopK {
  Limit limit;
  std::optional<TopKBoundSource> bound;
};

enum class MotionKind : uint8_t { Gather, Redistribute, Broadcast };

// Moves rows from the instances of the fragment below to those of the fragment above.
struct Motion {
  MotionKind kind = MotionKind::Gather;
  ExprList keys;  // of Redistribute; with none, rows are dealt out evenly
  Order merge;    // of Gather: each sender's rows come in this order, which is kept
  uint32_t exchange = 0;
};

// The root of a shared subplan. Instance i of a CteScan reads what instance i of the spool wrote.
struct Spool {
  uint32_t cte = 0;
  std::string_view name;
};

// A Window sorts its input by itself, and gives rows in no order.
using PhysicalOp = std::variant<TableScan, IndexScan, Values, Series, CteScan, Filter, Project,
                                PhysicalJoin, LookupJoin, PhysicalAggregate, Window, UnionAll, Sort,
                                TopK, Limit, Motion, Spool, Recursion, WorkScan, TableFunction>;

// A rewrite that the search chose for its cost.
struct ChosenVariant {
  std::string_view rule;
  const LogicalNode* before = nullptr;
  const LogicalNode* after = nullptr;
  uint32_t choice = 0;  // in an outline
};

// One way to join some tables, for people.
struct JoinOption {
  std::string_view description;
  double cost = 0;  // with that of the inputs
};

struct OutlinedJoin;
struct PlanNode;
using PlanInputs = std::span<const PlanNode* const>;

struct PlanNode {
  PhysicalOp op;
  PlanInputs inputs;
  ColumnSet columns;  // emitted: any subset of those that the operator has
  Locus locus;
  Order order;       // of each instance's rows
  double rows = 0;   // over all instances, counting copies once
  double width = 0;  // bytes a row
  Cost cost;         // with that of the inputs
  uint32_t id = 0;   // from 1, set when the plan is cut into fragments
  // Names the rows that the node gives, in any plan: see Estimate. 0 if they have no such name.
  uint64_t fingerprint = 0;
  std::span<const ChosenVariant> variants;  // that gave the subtree its form
  // Of a join, if the context takes notes: its own way, and then the runners-up.
  std::span<const JoinOption> options;
  const OutlinedJoin* outlined = nullptr;  // of a join, in a plan that is to become SQL

  template <typename Op>
  const Op* as() const {
    return std::get_if<Op>(&op);
  }
  const PlanNode* input() const { return inputs[0]; }
};

// The nodes from `root` down to the Motions below it; a Motion's input is another fragment's root.
struct Fragment {
  uint32_t id = 0;  // its position in the plan
  const PlanNode* root = nullptr;
  const PlanNode* consumer = nullptr;  // the Motion that it feeds; null for a Spool and the result
  uint32_t instances = 1;
};

// From the most thorough to the least.
enum class EnumerationMethod : uint8_t { Exhaustive, Shortlisted, Linearized, Greedy, AsWritten };

// What the search for join orders took, over all forms of a query.
struct JoinEffort {
  EnumerationMethod method = EnumerationMethod::Exhaustive;  // the least thorough that was used
  uint64_t pairs = 0;                                        // of sets of relations, costed

  void add(JoinEffort more) { *this = {std::max(method, more.method), pairs + more.pairs}; }
};

struct PhysicalPlan {
  std::vector<Fragment> fragments;  // each after those that it reads; the last gives the result
  std::vector<ResultColumn> result;
  Order order;  // that the result must keep
  uint32_t segments = 1;
  // Node ids run from 1 to node_count; exchanges, filters and bounds count from 0.
  uint32_t node_count = 0;
  uint32_t exchange_count = 0;
  uint32_t runtime_filter_count = 0;
  uint32_t bound_count = 0;
  Cost cost;  // with that of the spools
  JoinEffort effort;
  // The binary logarithm of the product of the selectivities of the filters on tables.
  double log_selectivity = 0;

  const PlanNode* root() const { return fragments.back().root; }
};

}  // namespace sextant
