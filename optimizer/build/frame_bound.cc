#include "optimizer/build/frame_bound.h"

#include "optimizer/functions/registry.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

FrameBound frame_bound_at(ExprFactory& exprs, Coercion& coercion, FrameUnit unit, FrameEdge edge,
                          const Expr* distance, std::span<const SortExpr> order) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Error(ErrorCode::InvalidArgument, message);
  };
  require(distance->is_constant(), "the offset of a frame must be a constant");
  const Expr* key = nullptr;
  if (unit == FrameUnit::Range) {
    require(order.size() == 1, "RANGE with an offset needs exactly one ORDER BY key");
    key = order.front().expr;
    require(key->type.is_numeric() || key->type.is_point_in_time() || key->type == kTime ||
                key->type == kInterval,
            "RANGE with an offset needs a number, date, time or interval to order by");
    if (key->type.is_integer()) key = coercion.cast(key, kInt64);
    if (!key->type.is_numeric()) {
      distance = coercion.assign(distance, kInterval, "the offset of this frame");
    } else if (!distance->type.is_numeric()) {
      distance = coercion.assign(distance, key->type, "the offset of this frame");
    }
  } else {
    distance = coercion.assign(distance, kInt64, "the offset of a frame");
  }
  std::optional<Value> known = speculate([&] { return try_evaluate(distance); });
  if (key != nullptr && key->type == kTime) {
    // The time is cast to an interval, so that the bound does not wrap around at midnight. The
    // distance's days and months are dropped, since they do not change a time of day.
    key = coercion.cast(key, kInterval);
    if (known && !known->is_null()) {
      known = Value::interval({.micros = known->as_interval().micros});
      distance = exprs.literal(*known);
    }
  }
  require(!known || (!known->is_null() && known->to_double() >= 0),
          "the offset of a frame cannot be negative or NULL");
  if (key == nullptr) return {edge, distance};

  const bool adds =
      (edge == FrameEdge::Following) == (order.front().direction == Direction::Ascending);
  return {edge,
          coercion.call(adds ? builtin::kAdd : builtin::kSubtract, std::array{key, distance})};
}

}  // namespace sextant::sql
