#include "optimizer/fragment/fragment.h"

#include <absl/container/inlined_vector.h>

#include "optimizer/fragment/scan_filters.h"

namespace sextant {
namespace {

class Cutter {
 public:
  Cutter(PlanContext& context, PhysicalPlan& plan) : context_(context), plan_(plan) {}

  void add_tree(const PlanNode* root) {
    root = attach_runtime_filters(context_, root, plan_.runtime_filter_count);
    root = attach_top_k_bounds(context_, root, plan_.bound_count);
    add_fragment(number(root), nullptr);
  }

 private:
  const PlanNode* number(const PlanNode* node) {
    Arena& arena = context_.builder.arena();
    auto* copy = arena.make<PlanNode>(*node);
    absl::InlinedVector<const PlanNode*, 2> inputs;
    for (const PlanNode* input : node->inputs) inputs.push_back(number(input));
    copy->inputs = arena.copy(inputs);
    copy->id = ++plan_.node_count;
    for (const ChosenVariant& variant : node->variants) context_.note_fired(variant.rule);
    if (auto* motion = std::get_if<Motion>(&copy->op)) {
      motion->exchange = plan_.exchange_count++;
      add_fragment(copy->input(), copy);
    }
    return copy;
  }

  void add_fragment(const PlanNode* root, const PlanNode* consumer) {
    plan_.fragments.push_back({.id = static_cast<uint32_t>(plan_.fragments.size()),
                               .root = root,
                               .consumer = consumer,
                               .instances = is_partitioned(root->locus.kind) ? plan_.segments : 1});
  }

  PlanContext& context_;
  PhysicalPlan& plan_;
};

}  // namespace

PhysicalPlan cut_into_fragments(PlanContext& context, const LogicalQuery& query,
                                const PlanTree& tree) {
  PhysicalPlan plan{.result = query.result,
                    .order = query.order,
                    .segments = context.segments(),
                    .cost = tree.cost};
  Cutter cutter(context, plan);
  for (const PlanNode* spool : tree.spools) cutter.add_tree(spool);
  cutter.add_tree(tree.root);
  return plan;
}

}  // namespace sextant
