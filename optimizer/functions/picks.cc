#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/registry.h"
#include "optimizer/functions/state_kernel.h"
#include "optimizer/types/ordering.h"

// The aggregates that give one of their inputs. bool_and is the least boolean, bool_or the
// greatest.

namespace sextant {
namespace {

enum class Pick : uint8_t { Least, Greatest, First };

template <typename T>
bool displaces(Pick pick, const T& value, const T& held) {
  if (pick == Pick::Least) return is_less(value, held);
  return pick == Pick::Greatest && is_less(held, value);
}

template <typename T>
struct Picker {
  using Input = T;
  struct State {
    Unaligned<T> held;
    bool seen;
  };

  Pick pick;

  void add(State& state, T value, StringHeap& /*heap*/) const {
    if (state.seen && !displaces(pick, value, state.held.get())) return;
    state.held.set(value);
    state.seen = true;
  }
  void merge(State& state, const State& other, StringHeap& heap) const {
    if (other.seen) add(state, other.held.get(), heap);
  }
  static void finish(const State& state, VectorBuffer& result, size_t row) {
    if (!state.seen) return result.set_null(row);
    result.values<T>()[row] = state.held.get();
  }
};

template <>
struct Picker<StringRef> {
  using Input = StringRef;
  struct State {
    StringRef held;
    HeapBytes storage;
    bool seen;
  };

  Pick pick;

  void add(State& state, StringRef value, StringHeap& heap) const {
    if (state.seen && !displaces(pick, value, state.held)) return;
    state.seen = true;
    state.held = value;
    if (value.is_inline()) return;
    state.storage.clear();
    state.storage.append(value.view(), heap);
    state.held = StringRef(state.storage.view());
  }
  void merge(State& state, const State& other, StringHeap& heap) const {
    if (other.seen) add(state, other.held, heap);
  }
  static void finish(const State& state, VectorBuffer& result, size_t row) {
    if (!state.seen) return result.set_null(row);
    result.values<StringRef>()[row] = result.heap().store(state.held.view());
  }
};

std::optional<Signature> resolve_any(std::span<const DataType> arguments) {
  if (arguments.size() != 1) return std::nullopt;
  return Signature{{arguments[0]}, arguments[0]};
}

std::optional<Signature> resolve_ordered(std::span<const DataType> arguments) {
  const std::optional<DataType> type = common_type(arguments);
  if (arguments.size() != 1 || !type || type == kOpaque) return std::nullopt;
  return Signature{{*type}, *type};
}

std::optional<Signature> resolve_boolean(std::span<const DataType> arguments) {
  return resolve_fixed(arguments, {kBool}, kBool);
}

AggregatePointer picking_kernel(Pick pick, DataType type) {
  return visit_representation(type.representation(), [pick]<typename T>(std::type_identity<T>) {
    return state_kernel(Picker<T>{pick});
  });
}

template <Pick Kind>
constexpr AggregateFunction define_pick(std::string_view name, Resolver resolve,
                                        const AggregateFunction* itself) {
  return {.name = name,
          .substrait_name = name,
          .resolve = resolve,
          .make_kernel =
              [](const Signature& signature) { return picking_kernel(Kind, signature.result); },
          .combiner = itself,
          .trait = AggregateTrait::Pick,
          .ignores_duplicates = true};
}

constexpr AggregateFunction kPickingAggregates[2]{
    define_pick<Pick::Least>("bool_and", resolve_boolean, &kPickingAggregates[0]),
    define_pick<Pick::Greatest>("bool_or", resolve_boolean, &kPickingAggregates[1]),
};

}  // namespace

namespace builtin {

constexpr AggregateFunction kMin = define_pick<Pick::Least>("min", resolve_ordered, &kMin);
constexpr AggregateFunction kMax = define_pick<Pick::Greatest>("max", resolve_ordered, &kMax);
constexpr AggregateFunction kAnyValue =
    define_pick<Pick::First>("any_value", resolve_any, &kAnyValue);

}  // namespace builtin

std::span<const AggregateFunction> picking_aggregates() { return kPickingAggregates; }

}  // namespace sextant
