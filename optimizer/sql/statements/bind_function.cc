// CREATE FUNCTION and DROP FUNCTION, which declare the functions that an engine has.

#include "optimizer/sql/statements/statement_binder.h"

namespace sextant::sql {
namespace {

using Declared = DeclaredFunction::Overload;

std::vector<DataType> types_named(std::span<const ast::TypeName* const> names) {
  std::vector<DataType> types;
  for (const ast::TypeName* name : names) types.push_back(name->type);
  return types;
}

}  // namespace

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
