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
  // For Hashed and HashedOJ, a set for each position of the hash key. The columns of a set are
  // equal, so the rows count as hashed on any one of them.
  std::span<const ColumnSet> keys;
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
  ColumnId column = kNoColumn;  // has the build key's type
};

struct RuntimeFilterBuild {
  uint32_t filter = 0;
  uint32_t key = 0;  // index in the join's keys
};

// The node publishes the value of `key` in the `rows`-th best row, or group, that it has seen so
// far. A bound from any one instance is valid for the scans of all instances.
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

// Each instance reads its own part of a table that is divided among the segments, and the whole of
// any other table.
struct TableScan {
  TableRef source;
  ExprList filters;  // may read columns that the node does not emit
  std::span<const RuntimeFilterProbe> runtime_filters;
  std::optional<TopKBoundProbe> bound;
  std::span<const uint32_t> partitions;  // the ones to read, if the table has a partitioning
};

struct IndexBound {
  const Expr* value = nullptr;  // null: unbounded
  bool inclusive = false;
};

// Reads a table by an index, and gives the rows in no order. `equal` and the bounds are constants
// of their columns' types, and a NULL among them matches nothing.
struct IndexScan {
  TableRef source;
  const Index* index = nullptr;
  ExprList equal;    // for the leading columns
  IndexBound lower;  // on the next column
  IndexBound upper;
  ExprList filters;
  // For an expression index, the key expressions that `equal` and the bounds apply to.
  ExprList expressions;
};

enum class JoinMethod : uint8_t {
  Hash,
  Merge,       // Inner, Left, Semi or Anti, with both inputs ascending on the one key
  NestedLoop,  // has no keys
};

enum class JoinSide : uint8_t { Left, Right };

// Rows match when the keys are equal and every residual is true. `test` and `mark` are as in the
// logical Join. The input that is not built is streamed, and the output keeps that input's order.
// The exceptions are the joins that also emit built rows by themselves: a Full join, and any join
// but Inner that builds its left input.
struct PhysicalJoin {
  JoinMethod method = JoinMethod::Hash;
  JoinKind kind = JoinKind::Inner;
  // Only a hash join of kind Inner, Left, Full, Semi or Anti may build its left input.
  JoinSide build = JoinSide::Right;
  std::span<const JoinKey> keys;
  ExprList residual;
  const Expr* test = nullptr;
  // Whether the join's only key is the test of a Mark or Anti hash join, as for NOT IN, so that
  // NULLs follow three-valued logic. There is then no residual, and `test` is null.
  bool null_aware = false;
  ColumnId mark = kNoColumn;
  std::span<const RuntimeFilterBuild> runtime_filters;
};

// An Inner, Left, Semi or Anti join of its one input with a table, probed by index for each row.
// It keeps the input's order.
//
// If `aggregates` is set, the rows that one probe finds and that pass `filters` form a group. The
// group gives one row, which holds the calls' results and the probed index columns. A probe that
// has no such rows gives none.
struct LookupJoin {
  JoinKind kind = JoinKind::Inner;
  TableRef source;
  const Index* index = nullptr;
  // Expressions over the input: one for each probed leading column of the index, and of its type.
  ExprList probe;
  ExprList filters;  // over the table
  bool aggregates = false;
  std::span<const AggregateCall> calls;
  ExprList residual;  // over the input and the table's or the group's row
};

enum class AggregateMethod : uint8_t {
  Hash,
  // Needs the rows of each group to be adjacent, and to agree on the leading column of the order
  // that their scan, sort or merge gave them. The output keeps that order. It is never used with
  // grouping sets.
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
  std::optional<TopKBoundSource> bound;  // its `rows` counts groups, not input rows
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
  ExprList keys;  // for Redistribute; with no keys, rows are dealt out evenly
  Order merge;    // for Gather: each sender's rows come in this order, which is kept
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
  uint32_t choice = 0;  // its id in an outline: see choice_of
};

// One way to join some tables, as shown when a plan is explained.
struct JoinOption {
  std::string_view description;
  double cost = 0;  // includes the cost of the inputs
};

struct OutlinedJoin;
struct PlanNode;
using PlanInputs = std::span<const PlanNode* const>;

struct PlanNode {
  PhysicalOp op;
  PlanInputs inputs;
  ColumnSet columns;  // the emitted ones: any subset of those that the operator has
  Locus locus;
  Order order;       // the order of each instance's rows
  double rows = 0;   // total over all instances; a replicated row counts once
  double width = 0;  // bytes per row
  Cost cost;         // includes the cost of the inputs
  uint32_t id = 0;   // from 1, set when the plan is cut into fragments
  // Identifies the rows that the node gives, whichever plan computes them, so that feedback can be
  // stored for them: see Estimate. It is 0 if the rows have no such identity.
  uint64_t fingerprint = 0;
  std::span<const ChosenVariant> variants;  // the variants that were applied to this subtree
  // For a join, if the context takes notes: the way that was chosen, and then the runners-up.
  std::span<const JoinOption> options;
  const OutlinedJoin* outlined = nullptr;  // set for a join in a plan that is to become SQL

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

// How join orders were searched, from the most thorough method to the least.
enum class EnumerationMethod : uint8_t { Exhaustive, Shortlisted, Linearized, Greedy, AsWritten };

// How much work the search for join orders did, over all forms of a query.
struct JoinEffort {
  EnumerationMethod method = EnumerationMethod::Exhaustive;  // the least thorough that was used
  uint64_t pairs = 0;                                        // the join pairs that were costed

  void add(JoinEffort more) { *this = {std::max(method, more.method), pairs + more.pairs}; }
};

struct PhysicalPlan {
  // Each fragment comes after those that it reads. The last gives the result.
  std::vector<Fragment> fragments;
  std::vector<ResultColumn> result;
  Order order;  // the order that the result must keep
  uint32_t segments = 1;
  // Node ids run from 1 to node_count; exchanges, filters and bounds count from 0.
  uint32_t node_count = 0;
  uint32_t exchange_count = 0;
  uint32_t runtime_filter_count = 0;
  uint32_t bound_count = 0;
  Cost cost;  // includes the cost of the spools
  JoinEffort effort;
  // The binary logarithm of the product of the selectivities of the filters on tables.
  double log_selectivity = 0;

  const PlanNode* root() const { return fragments.back().root; }
};

}  // namespace sextant
