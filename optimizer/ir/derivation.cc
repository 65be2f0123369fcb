#include "optimizer/ir/derivation.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant {
namespace {

// The most dependencies, and the most sets of equal columns, that a node keeps. Forgetting the rest
// is safe, and keeps the time for a long chain of joins linear.
constexpr size_t kMaxFacts = 48;

// Derives one node's properties from those of its inputs.
class PropertyDeriver {
 public:
  PropertyDeriver(Arena& arena, const LogicalNode* node, Premises premises)
      : arena_(arena), node_(node), premises_(premises) {}

  const Derivation* result() {
    std::visit(*this, node_->op);
    return arena_.make<Derivation>(std::move(non_null_), std::move(key_),
                                   arena_.copy(dependencies_), arena_.copy(equal_columns_));
  }

  void operator()(const Scan& scan) {
    if (premises_ == Premises::Operators) return;
    const Table& table = *scan.source.table;
    for (const ColumnId column : scan.source.all_columns()) {
      if (table.columns[scan.source.ordinal(column)].not_null) non_null_.insert(column);
    }
    for (const UniqueKey& key : table.keys) {
      ColumnSet columns;
      for (const Ordinal ordinal : key.columns) columns.insert(scan.source.column(ordinal));
      if (key.enforced && non_null_.contains(columns)) add_key(columns, scan.source.all_columns());
    }
  }

  void operator()(const Values& values) {
    if (values.row_count <= 1) add_key({}, node_->columns);
    non_null_ = node_->columns;
    for (size_t i = 0; i < values.cells.size(); ++i) {
      if (!is_never_null(values.cells[i], {})) {
        non_null_.erase(values.columns[i % values.columns.size()]);
      }
    }
  }

  void operator()(const Series& series) {
    const std::optional<ColumnSet> key =
        node_->inputs.empty() ? ColumnSet{} : inherit(node_->input()).key;
    non_null_.insert(series.column);
    if (key) key_ = *key | ColumnSet{series.column};
  }

  void operator()(const TableFunction& /*function*/) {
    if (!node_->inputs.empty()) inherit(node_->input());
  }

  void operator()(const Recursion& recursion) {
    if (recursion.distinct) key_ = node_->columns;
  }

  void operator()(const WorkScan& /*scan*/) {}

  void operator()(const CteScan& /*scan*/) {}

  void operator()(const Filter& filter) {
    key_ = inherit(node_->input()).key;
    learn_from(filter.conjuncts);
  }

  void operator()(const Project& project) {
    const Derivation& input = inherit(node_->input());
    key_ = input.key;
    for (const auto& [column, expr] : project.computed) {
      if (is_never_null(expr, input.non_null)) non_null_.insert(column);
      if (expr->is_constant()) add_dependency({}, {column});
      if (expr->is_column()) add_equality(column, expr->column);
    }
    if (key_ && !project.computed.empty()) add_dependency(*key_, node_->columns);
  }

  void operator()(const Join& join) {
    if (join.kind == JoinKind::Full) return;
    const Derivation& left = inherit(node_->left());
    // A dependent right input runs once for each left row. What holds within one run need not hold
    // across runs, so nothing is inherited from that input.
    if (is_dependent_join(node_)) return;
    const Derivation& right = of(node_->right());
    if (join.kind == JoinKind::Inner) {
      inherit(node_->right());
      learn_from(join.conditions);
    } else if (emits_right(join.kind)) {
      inherit_null_extended(right);
    } else if (join.kind == JoinKind::Mark && join.test == nullptr) {
      non_null_.insert(join.mark);
    }
    if (!left.key) return;
    const bool left_rows_repeat =
        (join.kind == JoinKind::Inner || join.kind == JoinKind::Left) &&
        !right.is_unique_on(equated_columns(node_->right(), join.conditions));
    if (!left_rows_repeat) {
      add_key(*left.key, node_->columns);
    } else if (right.key) {
      key_ = *left.key | *right.key;
    }
  }

  void operator()(const Aggregate& aggregate) {
    const Derivation& input = of(node_->input());
    // A group's keys are those of one of its input rows, so what is proved of the input still
    // holds.
    const bool has_plain_keys = aggregate.grouping_sets.empty() && !aggregate.keys.empty();
    if (has_plain_keys) inherit(node_->input());
    if (aggregate.grouping_sets.empty()) {
      add_key(aggregate.keys, node_->columns);
    } else {
      add_key(ColumnSet(aggregate.key_outputs) | ColumnSet{aggregate.set_index}, node_->columns);
      non_null_.insert(aggregate.set_index);
    }
    const auto has_value = [&](const Expr* arg) { return is_never_null(arg, input.non_null); };
    for (const AggregateCall& call : aggregate.calls) {
      const bool sees_values =
          has_plain_keys && call.filter == nullptr && std::ranges::all_of(call.args, has_value);
      if (call.function->zero_over_no_rows || (sees_values && !call.function->creates_null)) {
        non_null_.insert(call.column);
      }
    }
  }

  void operator()(const Window& /*window*/) {
    if (const auto& key = inherit(node_->input()).key) add_key(*key, node_->columns);
  }

  void operator()(const UnionAll& union_all) {
    non_null_ = node_->columns;
    for (size_t input = 0; input < node_->inputs.size(); ++input) {
      const ColumnSet& non_null = of(node_->inputs[input]).non_null;
      for (size_t i = 0; i < union_all.columns.size(); ++i) {
        if (!non_null.contains(union_all.sources[input][i])) non_null_.erase(union_all.columns[i]);
      }
    }
  }

  void operator()(const Limit& limit) {
    key_ = inherit(node_->input()).key;
    if (literal_count(limit.count).value_or(2) <= 1) add_key({}, node_->columns);
  }

 private:
  const Derivation& of(const LogicalNode* input) { return derive(arena_, input, premises_); }

  const Derivation& inherit(const LogicalNode* input) {
    const Derivation& facts = of(input);
    non_null_ |= facts.non_null;
    for (const auto& [from, to] : facts.dependencies) add_dependency(from, to);
    inherit_equalities(facts);
    return facts;
  }

  // Inherits from an input that an outer join pads with NULLs. A dependency survives if one of its
  // `from` columns is never NULL in a real row, since a padded row then cannot agree with a real
  // one.
  void inherit_null_extended(const Derivation& facts) {
    for (const auto& [from, to] : facts.dependencies) {
      if (from.intersects(facts.non_null)) add_dependency(from, to);
    }
    inherit_equalities(facts);
  }

  void inherit_equalities(const Derivation& facts) {
    for (const ColumnSet& equal : facts.equal_columns) {
      if (equal_columns_.size() < kMaxFacts) equal_columns_.push_back(equal);
    }
  }

  // Learns from conditions that every row satisfies. A column of an enclosing query is constant
  // only within one run of the subquery, so nothing is learned from it.
  void learn_from(ExprList conditions) {
    for (const Expr* condition : conditions) {
      non_null_ |= columns_proved_non_null(condition) - node_->outer_columns;
      if (!condition->is(Comparison::Equal) && !condition->is(Comparison::NotDistinct)) continue;
      if (condition->columns.intersects(node_->outer_columns)) continue;
      const Expr* a = condition->args[0];
      const Expr* b = condition->args[1];
      if (!a->is_column()) std::swap(a, b);
      if (a->is_column() && b->is_column()) add_equality(a->column, b->column);
      if (a->is_column() && b->is_constant()) add_dependency({}, a->columns);
    }
  }

  void add_key(const ColumnSet& key, const ColumnSet& all_columns) {
    if (!key_ || key.empty()) key_ = key;
    add_dependency(key, all_columns);
  }

  void add_dependency(const ColumnSet& from, const ColumnSet& to) {
    const auto same = std::ranges::find(dependencies_, from, &Dependency::from);
    if (same != dependencies_.end()) {
      same->to |= to;
    } else if (dependencies_.size() < kMaxFacts) {
      dependencies_.push_back({from, to});
    }
  }

  void add_equality(ColumnId a, ColumnId b) {
    ColumnSet merged{a, b};
    const auto absorbed = std::ranges::remove_if(equal_columns_, [&](const ColumnSet& equal) {
      if (!equal.contains(a) && !equal.contains(b)) return false;
      merged |= equal;
      return true;
    });
    equal_columns_.erase(absorbed.begin(), absorbed.end());
    if (equal_columns_.size() < kMaxFacts) equal_columns_.push_back(std::move(merged));
  }

  Arena& arena_;
  const LogicalNode* node_;
  Premises premises_;
  ColumnSet non_null_;
  std::optional<ColumnSet> key_;
  absl::InlinedVector<Dependency, 8> dependencies_;
  absl::InlinedVector<ColumnSet, 8> equal_columns_;
};

}  // namespace

ColumnSet Derivation::determined_by(ColumnSet columns) const {
  for (bool grew = true; grew;) {
    grew = false;
    const auto add = [&](const ColumnSet& more) {
      if (columns.contains(more)) return;
      columns |= more;
      grew = true;
    };
    for (const ColumnSet& equal : equal_columns) {
      if (equal.intersects(columns)) add(equal);
    }
    for (const auto& [from, to] : dependencies) {
      if (columns.contains(from)) add(to);
    }
  }
  return columns;
}

const Derivation& derive(Arena& arena, const LogicalNode* node, Premises premises) {
  const Derivation*& known = node->derivations.at(std::to_underlying(premises));
  if (known == nullptr) known = PropertyDeriver(arena, node, premises).result();
  return *known;
}

ColumnSet equated_columns(const LogicalNode* right, ExprList conditions) {
  ColumnSet equated;
  for (const Expr* condition : conditions) {
    const std::optional<JoinKey> key = as_join_key(condition, right->columns);
    if (!key) continue;
    const Expr* side = without_lossless_cast(key->right);
    if (side->is_column()) equated.insert(side->column);
  }
  return equated;
}

}  // namespace sextant
