#include <algorithm>

#include "optimizer/build/frame_bound.h"
#include "optimizer/catalog/near_miss.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/sql/bind/binder.h"
#include "optimizer/types/decimal.h"

namespace sextant::sql {
namespace {

bool same_window_call(const WindowDraft& a, const WindowDraft& b) {
  const auto parts = [](const WindowCall& call) {
    const Frame& frame = call.frame;
    return std::tie(call.function, call.aggregate, call.filter, frame.unit, frame.start.edge,
                    frame.start.offset, frame.end.edge, frame.end.offset, frame.written);
  };
  return parts(a.call) == parts(b.call) && std::ranges::equal(a.call.args, b.call.args) &&
         a.partition == b.partition && a.order == b.order;
}

}  // namespace

const Expr* Binder::window_call(const ast::Call& call, Offset at, Block& block) {
  if (!block.clause.windows) reject("a window function is not allowed in ", block.clause.name);
  if (call.distinct || !call.order.empty())
    source_.unsupported(at, "DISTINCT or ORDER BY in a window function's call");
  WindowDraft draft;
  if (const WindowFunction* function = find_window_function(call.name)) {
    if (call.star || call.filter != nullptr)
      reject(call.name, " is not an aggregate, so it takes no * or FILTER");
    draft.call = builder_.window_call(
        *function, coercion_.arguments(function->resolve, bind_all(call.args, block)));
  } else if (const AggregateFunction* function = find_aggregate_function(call.name)) {
    const AggregateCall plain = aggregate_draft(*function, call, block).call;
    draft.call = {
        .column = plain.column, .aggregate = function, .args = plain.args, .filter = plain.filter};
  } else if (find_scalar_function(call.name) != nullptr) {
    reject(call.name, " is neither a window function nor an aggregate, so it takes no OVER");
  } else {
    fail_unknown_function(call.name);
  }

  frame_window(call, draft, block);
  const auto add = [&](WindowDraft added) { return add_window(std::move(added), at, block); };
  const DataType type = exprs_.info(draft.call.column).type;
  if (reader_.averages_as_sextant() || draft.call.aggregate == nullptr ||
      draft.call.aggregate->trait != AggregateTrait::Average || type.id != TypeId::Decimal) {
    return add(std::move(draft));
  }
  // This dialect gives the average another type. Binding it as sum / count puts that cast directly
  // on the division, so that a translation can spare the engine the costly exact quotient.
  const auto part = [&](const AggregateFunction& function) {
    WindowDraft other = draft;
    other.call.aggregate = &function;
    other.call.column = builder_.aggregate_call(function, draft.call.args).column;
    return add(std::move(other));
  };
  const auto mean = [&] {
    const Expr* sum = part(builtin::kSum);
    return exprs_.cast(
        coercion_.call(builtin::kDivide,
                       std::array{exprs_.cast(sum, as_decimal(sum->type)), part(builtin::kCount)}),
        type);
  };
  const bool draws = any_volatile(draft.call.args) ||
                     (draft.call.filter != nullptr && draft.call.filter->is_volatile());
  return exprs_.cast(draws ? add(draft) : mean(),
                     reader_.average_type(type, draft.call.args[0]->type));
}

// Binds the call's OVER clause into `draft`: its partition, order and frame.
void Binder::frame_window(const ast::Call& call, WindowDraft& draft, Block& block) {
  const ast::Window window = resolve_window(*call.over, block.named_windows);
  for (const ast::Expr* key : window.partition)
    draft.partition.push_back(coercion_.settle(bind(*key, block)));
  draft.order = sort_exprs(window.order, block);
  for (SortExpr& key : draft.order) key.expr = block.draft.once(key.expr);
  if (window.frame) draft.call.frame = frame(*window.frame, draft.order, block);
}

const Expr* Binder::add_window(WindowDraft draft, Offset at, Block& block) {
  ColumnSet read = columns_read(draft.call) | columns_of(draft.partition);
  for (const SortExpr& key : draft.order) read |= key.expr->columns;
  read = block.draft.sources_of(std::move(read));
  if (read.intersects(block.window_columns)) reject("a window function cannot hold another");
  if (read.intersects(block.set_columns))
    source_.unsupported(at, "a set-returning call within a window");
  const auto same = std::ranges::find_if(
      block.windows, [&](const WindowDraft& other) { return same_window_call(draft, other); });
  if (same != block.windows.end()) return exprs_.column(same->call.column);
  check_list_length(block.windows.size() + 1, "window functions");
  block.window_columns.insert(draft.call.column);
  block.window_offsets.push_back(at);
  block.windows.push_back(std::move(draft));
  return exprs_.column(block.windows.back().call.column);
}

// Fills in what the window inherits from named windows. A named window may refer only to one that
// is defined before it.
ast::Window Binder::resolve_window(const ast::Window& window,
                                   std::span<const ast::Window> named) const {
  ast::Window resolved = window;
  while (!resolved.base.empty()) {
    const ast::Name name = resolved.base;
    auto base = std::ranges::find_if(
        named, [&](const ast::Window& other) { return other.name.text == name.text; });
    if (base == named.end()) {
      base = std::ranges::find_if(
          named, [&](const ast::Window& other) { return matches(name, other.name.text); });
    }
    if (base == named.end()) {
      NearMiss near_miss(name.text);
      for (const ast::Window& other : named) near_miss.consider(other.name.text);
      source_.fail(name.at,
                   absl::StrCat("there is no window \"", name.text, "\"", near_miss.hint()),
                   ErrorCode::NotFound);
    }
    if (!resolved.partition.empty() || (!resolved.order.empty() && !base->order.empty()) ||
        (base->frame && (resolved.frame || !resolved.order.empty()))) {
      source_.fail(name.at, absl::StrCat("a window may add an order or a frame to \"", name.text,
                                         "\", but not override it"));
    }
    resolved.base = base->base;
    resolved.partition = base->partition;
    if (resolved.order.empty()) resolved.order = base->order;
    if (!resolved.frame) resolved.frame = base->frame;
    named = {named.begin(), base};
  }
  return resolved;
}

Frame Binder::frame(const ast::Frame& frame, std::span<const SortExpr> order, Block& block) {
  if (frame.unit == FrameUnit::Groups && order.empty()) reject("a GROUPS frame needs an ORDER BY");
  if (frame.excludes && !is_native())
    source_.unsupported(frame.tokens.front().begin, "EXCLUDE in a frame");
  const auto bound = [&](const ast::FrameBound& written) -> FrameBound {
    if (written.offset == nullptr) return {written.edge};
    return source_.locating(written.offset->at, [&] {
      const Expr* distance = bind(*written.offset, block);
      const auto own_bound = [&] {
        return std::optional(frame_bound_at(exprs_, state_.own_coercion, frame.unit, written.edge,
                                            distance->approximation(), order));
      };
      if (!is_native()) return *own_bound();
      if (!distance->is_constant())
        source_.unsupported(written.offset->at, "an offset of a frame that is not a constant");
      return speculate(own_bound).value_or(FrameBound{written.edge, distance});
    });
  };
  Frame result{frame.unit, bound(frame.start), bound(frame.end)};
  if (!is_native()) return result;
  if (!state_.parameters.empty() &&
      std::ranges::contains(frame.tokens, TokenKind::Parameter, &Token::kind))
    throw NeedsTranslation();
  result.written = builder_.arena().copy_text(Transcript::verbatim(source_, frame.tokens));
  result.excludes = frame.excludes;
  return result;
}

}  // namespace sextant::sql
