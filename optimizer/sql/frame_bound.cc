#include "optimizer/sql/frame_bound.h"

#include "optimizer/functions/registry.h"
#include "optimizer/types/error.h"

namespace sextant::sql {

FrameBound frame_bound_at(Coercion& coercion, FrameUnit unit, FrameEdge edge, const Expr* distance,
                          std::span<const SortExpr> order) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw Error(ErrorCode::InvalidArgument, message);
  };
  require(distance->is_constant(), "the offset of a frame must be a constant");
  const Expr* key = nullptr;
  if (unit == FrameUnit::Range) {
    require(order.size() == 1, "RANGE with an offset needs exactly one ORDER BY key");
    key = order.front().expr;
    require(key->type.is_numeric() || key->type.is_point_in_time(),
            "RANGE with an offset needs a number, date or timestamp to order by");
    // Widened, so that a bound beyond the range of the key's type is no error.
    if (key->type.is_integer()) key = coercion.cast(key, kInt64);
    if (!key->type.is_numeric()) {
      distance = coercion.assign(distance, kInterval, "the offset of this frame");
    } else if (!distance->type.is_numeric()) {
      distance = coercion.assign(distance, key->type, "the offset of this frame");
    }
  } else {
    distance = coercion.assign(distance, kInt64, "the offset of a frame");
  }
  require(!distance->is_literal() || (!distance->is_null() && distance->value->to_double() >= 0),
          "the offset of a frame cannot be negative or NULL");
  if (key == nullptr) return {edge, distance};

  const bool adds =
      (edge == FrameEdge::Following) == (order.front().direction == Direction::Ascending);
  return {edge,
          coercion.call(adds ? builtin::kAdd : builtin::kSubtract, std::array{key, distance})};
}

}  // namespace sextant::sql
