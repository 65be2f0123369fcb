#include "optimizer/sql/bind/call_lookup.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/sql/bind/scope.h"
#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

using Overloads = std::vector<const NativeFunction*>;

// Keeps those that pass the test, unless none does.
void prefer(Overloads& overloads, const auto& test) {
  if (std::ranges::any_of(overloads, test)) std::erase_if(overloads, std::not_fn(test));
}

bool may_stand(CallKind kind, const ast::Call& call, CallPlace place) {
  const bool aggregates = kind == CallKind::Aggregate || kind == CallKind::Window;
  if (call.over != nullptr) return aggregates;
  if (place != CallPlace::SelectList) return !aggregates;
  return kind != CallKind::Window && kind != CallKind::Table;
}

std::vector<Column> common_results(const Overloads& overloads) {
  const auto gives_value = [](const NativeFunction* each) {
    return each->results.size() == 1 && each->results.front().name.empty();
  };
  // Some overloads return a single value and others named columns. One opaque value covers both
  // cases, since it may be a row.
  if (std::ranges::any_of(overloads, gives_value) && !std::ranges::all_of(overloads, gives_value))
    return {{.type = kOpaque}};
  std::vector<Column> results = overloads.front()->results;
  for (const NativeFunction* overload : overloads) {
    if (!std::ranges::equal(results, overload->results, {}, &Column::name, &Column::name))
      return {};
    for (size_t i = 0; i < results.size(); ++i) {
      const Column& other = overload->results[i];
      if (other.type != results[i].type || other.engine_type != results[i].engine_type)
        results[i] = {.name = other.name, .type = kOpaque};
    }
  }
  return results;
}

}  // namespace

std::optional<CallFacts> look_up_call(const EngineCatalog& catalog, const ast::Call& call,
                                      CallPlace place) {
  Overloads overloads;
  for (const NativeFunction& overload : catalog.find(call.function.text)) {
    const bool in_schema = call.schema.empty() || matches(call.schema.back(), overload.schema) ||
                           (overload.built_in && call.schema.back().text == "pg_catalog");
    if (in_schema && may_stand(overload.kind, call, place)) overloads.push_back(&overload);
  }
  if (overloads.empty()) return {};
  if (call.over != nullptr)
    prefer(overloads, [](const NativeFunction* each) { return each->kind == CallKind::Window; });
  if (place != CallPlace::SelectList) {
    prefer(overloads, [](const NativeFunction* each) { return each->kind == CallKind::Table; });
    prefer(overloads, [](const NativeFunction* each) { return each->kind != CallKind::Scalar; });
  }

  CallFacts facts{.volatility = Volatility::Immutable, .strict = true, .null_over_no_rows = true};
  for (const NativeFunction* overload : overloads) {
    facts.volatility = std::max(facts.volatility, overload->volatility);
    facts.strict &= overload->strict;
    facts.built_in &= overload->built_in;
    facts.null_over_no_rows &= overload->null_over_no_rows;
  }
  const auto has_first_kind = [&](const NativeFunction* each) {
    return each->kind == overloads.front()->kind;
  };
  if (!std::ranges::all_of(overloads, has_first_kind)) {
    prefer(overloads,
           [&](const NativeFunction* each) { return each->arguments == call.args.size(); });
  }
  if (!std::ranges::all_of(overloads, has_first_kind)) {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("the function ", call.function.text,
                             " is not supported, since its overloads are of different kinds"));
  }
  facts.kind = overloads.front()->kind;
  facts.results = common_results(overloads);
  return facts;
}

}  // namespace sextant::sql
