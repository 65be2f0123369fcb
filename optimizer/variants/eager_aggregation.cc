// Groups a part of the joins before the rest, where that leaves far fewer rows. EarlyGrouping says
// why it is valid; this file chooses the part.
//
//   Before: SELECT d.name, sum(f.x) FROM f JOIN d ON d.id = f.k GROUP BY d.name
//   After:  SELECT d.name, sum(g.s) FROM (SELECT k, sum(x) AS s FROM f GROUP BY k) g
//           JOIN d ON d.id = g.k GROUP BY d.name

#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/variants/early_grouping.h"

namespace sextant {
namespace {

constexpr double kLeastShrinkage = 2.5;
constexpr double kSelective = 0.6;

class PartChooser {
 public:
  PartChooser(const Site& site, EarlyGrouping grouping)
      : site_(site),
        builder_(site.builder),
        grouping_(std::move(grouping)),
        block_(grouping_.block) {}

  const LogicalNode* rewrite() {
    for (size_t i = 0; i < block_.attached.size(); ++i) {
      const auto& [join, right] = block_.attached[i];
      if (join.kind == JoinKind::Left && right->columns.intersects(grouping_.summed())) {
        return group_padded_input(i);
      }
    }
    return group_inner_part();
  }

 private:
  struct Part {
    ColumnSet columns;
    double rows = 0;
  };

  const LogicalNode* group_padded_input(size_t position) {
    const LogicalNode*& right = block_.attached[position].right;
    ColumnSet keys = grouping_.keys_for(right->columns, block_);
    const Estimate& estimate = site_.estimate(right);
    columns_ = estimate.columns;
    if (!grouping_.allows_padding(right->columns) || !shrinks(keys, estimate.rows)) return nullptr;
    right = grouping_.group_early(right, std::move(keys), true);
    return grouping_.combine(block_.build(builder_));
  }

  // Chooses the relations to group early. The part starts with those that the duplicate-sensitive
  // calls read, or else with the largest one. It then grows by each joined table with a selective
  // filter. The largest of these parts whose grouping leaves few enough rows is taken.
  const LogicalNode* group_inner_part() {
    Part first;
    for (const JoinBlock::Relation& relation : block_.relations) {
      const Estimate& estimate = site_.estimate(relation.filtered);
      columns_.insert(columns_.end(), estimate.columns.begin(), estimate.columns.end());
      if (relation.node->columns.intersects(grouping_.summed())) {
        first = {first.columns | relation.node->columns, std::max(first.rows, estimate.rows)};
      } else if (grouping_.summed().empty() && estimate.rows > first.rows) {
        first = {relation.node->columns, estimate.rows};
      }
    }
    std::vector parts{std::move(first)};
    while (std::optional<Part> larger = with_best_filter(parts.back())) {
      parts.push_back(std::move(*larger));
    }
    for (const Part& part : parts | std::views::reverse) {
      JoinBlock rest = block_;
      const JoinBlock early = rest.split_off(part.columns);
      if (early.relations.empty() || (rest.relations.empty() && rest.attached.empty())) continue;
      ColumnSet keys = grouping_.keys_for(part.columns, rest);
      // The grouping must also leave fewer rows than joining all the filtering tables would.
      if (!shrinks(keys, part.rows, parts.back().rows)) continue;
      rest.relations.push_back(
          {grouping_.group_early(early.build(builder_), std::move(keys), false)});
      return grouping_.combine(rest.build(builder_));
    }
    return nullptr;
  }

  std::optional<Part> with_best_filter(const Part& part) const {
    const ColumnSet reached =
        closed_under_equalities(part.columns, block_.conjuncts) - part.columns;
    std::optional<Part> best;
    for (const JoinBlock::Relation& relation : block_.relations) {
      if (!relation.node->columns.intersects(reached)) continue;
      const double rows = part.rows * site_.filter_selectivity(relation.filtered);
      if (rows < (best ? best->rows : kSelective * part.rows)) {
        best = {part.columns | relation.node->columns, rows};
      }
    }
    return best;
  }

  bool shrinks(const ColumnSet& keys, double rows, double at_most = kMostRows) const {
    if (keys.empty()) return false;
    if (site_.context.settings.cost_seed != 0) return true;
    absl::InlinedVector<const ColumnEstimate*, 8> known;
    for (const ColumnEstimate& column : columns_) {
      if (keys.contains(column.column)) known.push_back(&column);
    }
    return count_groups(known, std::max(rows, 1.0)) < std::min(rows / kLeastShrinkage, at_most);
  }

  const Site& site_;
  PlanBuilder& builder_;
  EarlyGrouping grouping_;
  JoinBlock& block_;
  std::vector<ColumnEstimate> columns_;
};

}  // namespace

const LogicalNode* eager_aggregation(const Site& site) {
  std::optional<EarlyGrouping> grouping = EarlyGrouping::of(site.builder, site.node);
  return grouping ? PartChooser(site, std::move(*grouping)).rewrite() : nullptr;
}

}  // namespace sextant
