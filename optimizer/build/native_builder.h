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
  // `identity` is the same for every spelling that the engine takes for this one.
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
  std::string_view name;  // for people
  DataType type = kOpaque;
  const EngineType* engine_type = nullptr;
  const Expr* like = nullptr;  // over placeholders()
  Volatility volatility = Volatility::Stable;
  bool strict = false;
  bool creates_null = true;
  bool can_fail = true;
};

// Makes native calls. Equal ones get one function, so that they are one expression.
class NativeBuilder {
 public:
  explicit NativeBuilder(PlanBuilder& builder) : builder_(builder), exprs_(builder.exprs()) {}

  // A column of the same type for each argument.
  ExprVector placeholders(ExprList args);
  // The traits of a call that is like that expression over the arguments' placeholders.
  NativeTraits traits_like(const Expr* like, const NativeText& text, ExprList args);
  // The type of a call that Sextant cannot name. `type` is the nearest of its own, or Opaque.
  const EngineType* unnamed_type(const NativeText& text, ExprList args, DataType type,
                                 Certainty certainty = Certainty::Guess);
  // The same for a call that gives one of its arguments' values, as min and lag do.
  const EngineType* type_among(const NativeText& text, ExprList args);

  const Expr* call(const NativeText& text, const NativeTraits& traits, ExprList args);
  // The expression under another DataType. It is written just as before, and the engine converts
  // it by itself. `like`, if it is given, is the converted value of a constant.
  const Expr* conversion(const Expr* expr, DataType type, const EngineType* engine_type,
                         const Expr* like = nullptr);

  // `function` has the traits, and the result has the text too. Given `combining`, the text of a
  // call on the results of parts of a group, the aggregate can be split.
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
