// Pushes each hash join's runtime filters down to the scans on its probe side. In sales JOIN days
// WHERE days.year = 2024, the scan of sales can drop the rows of other years' days.
//
// A row that the join would drop can be dropped in its scan only if it cannot affect other rows on
// the way. So a filter does not pass a limit, a spool, or a grouping or window that lacks the
// column as a key. Nor does it enter the side of a join whose rows decide what happens to the other
// side's.

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "optimizer/fragment/scan_filters.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/search/search.h"

namespace sextant {
namespace {

// The filters that descend together are limited, since each costs the scan a test for every row.
constexpr size_t kMaxFiltersOnTheWay = 16;

class FilterAttacher {
 public:
  FilterAttacher(PlanContext& context, uint32_t& count)
      : context_(context), arena_(context.builder.arena()), count_(count) {}

  // A filter on its way down. It gets its number when it first reaches a scan.
  struct Descending {
    std::optional<uint32_t>* number;
    ColumnId column;
  };
  using Filters = absl::InlinedVector<Descending, 4>;

  const PlanNode* attach(const PlanNode* node, const Filters& filters) {
    if (const auto* scan = node->as<TableScan>()) return attach_to_scan(node, *scan, filters);
    if (const auto* join = node->as<PhysicalJoin>()) return attach_to_join(node, *join, filters);
    absl::InlinedVector<const PlanNode*, 2> inputs;
    for (const PlanNode* input : node->inputs)
      inputs.push_back(attach(input, passing(node, inputs.size(), filters)));
    return std::ranges::equal(inputs, node->inputs) ? node
                                                    : copy_with(arena_, node, node->op, inputs);
  }

 private:
  static Filters on_columns(const Filters& filters, const ColumnSet& columns) {
    Filters kept;
    std::ranges::copy_if(filters, std::back_inserter(kept),
                         [&](const Descending& filter) { return columns.contains(filter.column); });
    return kept;
  }

  Filters passing(const PlanNode* node, size_t input, Filters filters) const {
    if (context_.settings.isolates_fragments && node->as<Motion>() != nullptr) return {};
    if (node->as<Limit>() != nullptr || node->as<TopK>() != nullptr) return {};
    if (const auto* window = node->as<Window>()) return on_columns(filters, window->partition);
    if (const auto* union_all = node->as<UnionAll>()) {
      for (Descending& filter : filters)
        filter.column = source_of(*union_all, filter.column, input);
    }
    if (const auto* lookup = node->as<LookupJoin>();
        lookup != nullptr && lookup->kind == JoinKind::Inner) {
      for (size_t i = 0; i < lookup->probe.size(); ++i) {
        for (Descending& filter : filters) {
          if (filter.column == lookup->source.column(lookup->index->columns[i]))
            filter.column = lookup->probe[i]->column;
        }
      }
    }
    // An aggregation emits a column of its input only if that is one of its plain keys.
    return on_columns(filters, node->inputs[input]->columns);
  }

  const PlanNode* attach_to_scan(const PlanNode* node, TableScan scan, const Filters& filters) {
    if (filters.empty()) return node;
    absl::InlinedVector<RuntimeFilterProbe, 4> probes;
    for (const auto& [number, column] : filters) {
      if (!*number) *number = count_++;
      probes.push_back({**number, column});
    }
    context_.note_fired(kRuntimeFilters);
    scan.runtime_filters = arena_.copy(probes);
    return copy_with(arena_, node, scan, {});
  }

  const PlanNode* attach_to_join(const PlanNode* node, PhysicalJoin join, const Filters& filters) {
    Filters left =
        join.kind != JoinKind::Full ? on_columns(filters, node->inputs[0]->columns) : Filters{};
    Filters right =
        join.kind == JoinKind::Inner ? on_columns(filters, node->inputs[1]->columns) : Filters{};
    if (!join.null_aware) {
      const Filters from_right = across_keys(join, right, &JoinKey::right, &JoinKey::left);
      const Filters from_left = across_keys(join, left, &JoinKey::left, &JoinKey::right);
      add(left, from_right);
      // A right row cannot affect the result if every left row with its key is filtered out.
      add(right, from_left);
    }

    const bool probes_left = join.build == JoinSide::Right;
    std::vector<std::optional<uint32_t>> numbers(join.runtime_filters.size());
    for (size_t i = 0; i < numbers.size(); ++i) {
      const JoinKey& key = join.keys[join.runtime_filters[i].key];
      const Expr* probed = probes_left ? key.left : key.right;
      if (probed->is_column()) add(probes_left ? left : right, {{&numbers[i], probed->column}});
    }
    const std::array inputs{attach(node->inputs[0], left), attach(node->inputs[1], right)};

    absl::InlinedVector<RuntimeFilterBuild, 4> built;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i]) built.push_back({*numbers[i], join.runtime_filters[i].key});
    }
    join.runtime_filters = arena_.copy(built);
    return copy_with(arena_, node, join, inputs);
  }

  static Filters across_keys(const PhysicalJoin& join, const Filters& filters,
                             const Expr* JoinKey::* from, const Expr* JoinKey::* to) {
    Filters carried;
    for (const Descending& filter : filters) {
      for (const JoinKey& key : join.keys) {
        if ((key.*from)->column == filter.column && (key.*to)->is_column())
          carried.push_back({filter.number, (key.*to)->column});
      }
    }
    return carried;
  }

  static void add(Filters& filters, const Filters& more) {
    for (const Descending& filter : more) {
      if (filters.size() < kMaxFiltersOnTheWay) filters.push_back(filter);
    }
  }

  PlanContext& context_;
  Arena& arena_;
  uint32_t& count_;
};

}  // namespace

const PlanNode* attach_runtime_filters(PlanContext& context, const PlanNode* root,
                                       uint32_t& count) {
  return FilterAttacher(context, count).attach(root, {});
}

}  // namespace sextant
