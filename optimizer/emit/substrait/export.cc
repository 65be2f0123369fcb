#include <google/protobuf/io/coded_stream.h>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/emit/substrait/plan_writer.h"
#include "optimizer/emit/substrait_export.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

// DataFusion decodes a plan with protobuf's default recursion limit, so a deeper plan is refused
// here.
void check_depth_for_datafusion(const std::string& bytes) {
  constexpr int kDeepest = 100;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  input.SetRecursionLimit(kDeepest);
  if (!substrait::v1::Plan().ParseFromCodedStream(&input)) {
    substrait::refuse("a plan that nests more than ", kDeepest, " messages deep");
  }
}

}  // namespace

std::string export_substrait(PlanContext& context, const PhysicalPlan& plan) {
  const PlanningMeter meter(context);
  return export_substrait(context, chosen_tree(context.builder, plan));
}

std::string export_substrait(PlanContext& context, const ChosenTree& tree) {
  using enum substrait::Consumer;
  const PlanningMeter meter(context);
  const std::optional<SqlTarget>& target = context.profile.sql;
  const auto consumer =
      target && dialect_of(target->dialect).target()->forms().reads_substrait_by_names ? DataFusion
                                                                                       : Standard;
  std::string bytes = substrait::PlanWriter(context, tree, consumer).write().SerializeAsString();
  if (consumer == DataFusion) check_depth_for_datafusion(bytes);
  return bytes;
}

}  // namespace sextant
