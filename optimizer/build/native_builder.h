#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "optimizer/ir/plan_builder.h"

namespace sextant::sql {

Certainty certainty_of(const Expr* expr);

// The text of a native call, put together from left to right.
class NativeText {
 public:
  // `identity` is a normalized form of `text`, such as a keyword in lower case. It is equal for all
  // the spellings that mean the same to the engine.
  void append(std::string_view text, std::string_view identity);
  void append(std::string_view text) { append(text, text); }
  void add_hole(Cohesion least);

  const std::string& identity() const { return identity_; }
  // The text since the last hole.
  const std::string& tail() const { return tail_; }
  NativeCall stored(Arena& arena) const;

  Cohesion cohesion = Cohesion::Atom;

 private:
  std::vector<std::pair<std::string, Cohesion>> holes_;
  std::string tail_;
  std::string identity_;
};

// What is known of a native call's value. The defaults are the cautious ones.
struct NativeTraits {
  std::string_view name;  // for display
  DataType type = kOpaque;
  const EngineType* engine_type = nullptr;
  const Expr* like = nullptr;  // Sextant's equivalent over placeholders(), for estimates
  Volatility volatility = Volatility::Stable;
  bool strict = false;
  bool creates_null = true;
  bool can_fail = true;
};

// Makes native calls: operations that keep the query's own text, and that only the engine computes.
// Equal calls share one function object, so that they are the same expression.
class NativeBuilder {
 public:
  explicit NativeBuilder(PlanBuilder& builder) : builder_(builder), exprs_(builder.exprs()) {}

  // Returns a placeholder column for each argument, of the same type.
  ExprVector placeholders(ExprList args);
  // Derives a call's traits from `like`, its equivalent over the arguments' placeholders.
  NativeTraits traits_like(const Expr* like, const NativeText& text, ExprList args);
  // Returns an engine type for a call whose result type Sextant cannot name. `type` is the nearest
  // of Sextant's own types, or Opaque.
  const EngineType* unnamed_type(const NativeText& text, ExprList args, DataType type,
                                 Certainty certainty = Certainty::Guess);
  // The same for a call that gives one of its arguments' values, as min and lag do.
  const EngineType* type_among(const NativeText& text, ExprList args);

  const Expr* call(const NativeText& text, const NativeTraits& traits, ExprList args);
  // Gives the expression another DataType without changing its SQL, since the engine converts it
  // implicitly. `like`, if it is given, is the converted value of a constant.
  const Expr* conversion(const Expr* expr, DataType type, const EngineType* engine_type,
                         const Expr* like = nullptr);

  // Returns an aggregate with the traits of `function` and the given text. It can run in two phases
  // only if `combining` is given, which is the text of the call that merges the partial results.
  const AggregateFunction* aggregate(const NativeText& text, AggregateFunction function,
                                     const EngineType* result, ExprList args,
                                     const NativeText* combining);
  const WindowFunction* window_function(const NativeText& text, WindowFunction function,
                                        const EngineType* result, ExprList args);

 private:
  static std::string key_of(const NativeText& text, ExprList args);
  const NativeCall* store(const NativeText& text, const EngineType* result);

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  absl::flat_hash_map<std::pair<size_t, uint32_t>, const Expr*> placeholders_;
  absl::flat_hash_map<std::string, const ScalarFunction*> scalars_;
  absl::flat_hash_map<std::string, const AggregateFunction*> aggregates_;
  absl::flat_hash_map<std::string, const WindowFunction*> windows_;
};

}  // namespace sextant::sql
