// Declares an engine's own functions, and binds calls of them.

#include <absl/strings/str_join.h>

#include "optimizer/sql/statement_binder.h"

namespace sextant::sql {
namespace {

using Declared = DeclaredFunction::Overload;

std::vector<DataType> types_named(std::span<const ast::TypeName* const> names) {
  std::vector<DataType> types;
  for (const ast::TypeName* name : names) types.push_back(name->type);
  return types;
}

// How many arguments have to be converted, or nothing if one cannot be without a cast.
std::optional<size_t> conversions(const Declared& overload, ExprList args) {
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

const Expr* Binder::declared_call(const DeclaredFunction& function, ExprVector args) {
  const Declared* best = nullptr;
  size_t fewest = SIZE_MAX;
  for (const Declared& overload : function.overloads) {
    const size_t count = conversions(overload, args).value_or(SIZE_MAX);
    if (count < fewest) std::tie(best, fewest) = std::pair(&overload, count);
  }
  if (best == nullptr) {
    const auto type_name = [](std::string* out, const Expr* arg) { *out += arg->type.name(); };
    reject(function.name, " cannot be applied to (", absl::StrJoin(args, ", ", type_name),
           "); cast the arguments");
  }
  for (size_t i = 0; i < args.size(); ++i) args[i] = coercion_.cast(args[i], best->arguments[i]);

  // One definition for all the calls of a query, so that equal calls are one expression.
  const ScalarFunction*& definition = state_.declared[best];
  if (definition == nullptr) {
    Arena& arena = builder_.arena();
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

Statement StatementBinder::operator()(const ast::CreateFunction& create) {
  const DeclaredFunction* existing = context_.catalog.function(create.name.text);
  DeclaredFunction function =
      existing != nullptr ? *existing : DeclaredFunction{std::string(create.name.text)};
  Declared overload{types_named(create.arguments), create.result->type, create.volatility,
                    create.strict};
  if (create.cost) overload.cost = *create.cost;
  const size_t replaced = std::erase_if(
      function.overloads, [&](const Declared& old) { return old.arguments == overload.arguments; });
  if (replaced > 0 && !create.or_replace) {
    source_.fail(
        create.name.at,
        absl::StrCat("function \"", function.name, "\" already exists with these arguments"),
        ErrorCode::AlreadyExists);
  }
  function.overloads.push_back(std::move(overload));
  source_.locating(create.name.at, [&] { validate(function); });
  return SetFunction{std::move(function), "CREATE FUNCTION"};
}

Statement StatementBinder::operator()(const ast::DropFunction& drop) {
  if (const DeclaredFunction* existing = context_.catalog.function(drop.name.text)) {
    DeclaredFunction function = *existing;
    const auto is_named = [&](const Declared& overload) {
      return !drop.arguments || overload.arguments == types_named(*drop.arguments);
    };
    if (std::erase_if(function.overloads, is_named) > 0)
      return SetFunction{std::move(function), "DROP FUNCTION"};
  }
  std::string notice = absl::StrCat("there is no declared function \"", drop.name.text, "\"",
                                    drop.arguments ? " with these arguments" : "");
  if (!drop.if_exists) source_.fail(drop.name.at, notice, ErrorCode::NotFound);
  return Skipped{std::move(notice)};
}

}  // namespace sextant::sql
