// Calls of the functions that an engine has declared.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "optimizer/build/coercion.h"
#include "optimizer/types/error.h"

namespace sextant::sql {
namespace {

// Returns how many arguments need an implicit conversion, or nothing if one needs an explicit cast.
std::optional<size_t> conversions(const DeclaredFunction::Overload& overload, ExprList args) {
  if (overload.arguments.size() != args.size()) return {};
  size_t count = 0;
  for (size_t i = 0; i < args.size(); ++i) {
    const DataType given = args[i]->type;
    const DataType wanted = overload.arguments[i];
    if (given.id == wanted.id) continue;
    const bool untyped = given == DataType{} || (args[i]->is_literal() && given == kString);
    if (!untyped && common_type(given, wanted).value_or(given).id != wanted.id) return {};
    ++count;
  }
  return count;
}

}  // namespace

const Expr* Coercion::call(const DeclaredFunction& function, ExprVector args, Arena& arena) {
  const DeclaredFunction::Overload* best = nullptr;
  size_t fewest = SIZE_MAX;
  for (const DeclaredFunction::Overload& overload : function.overloads) {
    const size_t count = conversions(overload, args).value_or(SIZE_MAX);
    if (count < fewest) std::tie(best, fewest) = std::pair(&overload, count);
  }
  if (best == nullptr) {
    const auto type_name = [](std::string* out, const Expr* arg) { *out += arg->type.name(); };
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(function.name, " cannot be applied to (",
                             absl::StrJoin(args, ", ", type_name), "); cast the arguments"));
  }
  for (size_t i = 0; i < args.size(); ++i) args[i] = cast(args[i], best->arguments[i]);

  // One definition for all the calls of a query, so that equal calls are one expression.
  const ScalarFunction*& definition = declared_[best];
  if (definition == nullptr) {
    const Signature signature{
        {best->arguments.begin(), best->arguments.end()}, best->result, /*can_fail=*/true};
    definition =
        arena.make<ScalarFunction>(ScalarFunction{.name = arena.copy_text(function.name),
                                                  .volatility = best->volatility,
                                                  .strict = best->strict,
                                                  .creates_null = true,
                                                  .cost = best->cost,
                                                  .declared = arena.make<Signature>(signature)});
  }
  return exprs_.call(*definition, args);
}

}  // namespace sextant::sql
