// PostgreSQL names a column after the column, function or field that it comes from. Failing that,
// it takes the name of the outermost cast's type, or `case`.

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "optimizer/dialects/postgres/postgres.h"
#include "optimizer/types/overloaded.h"

namespace sextant::postgres {
namespace {

namespace ast = sql::ast;

struct Candidate {
  std::string_view name = "?column?";
  bool is_strong = false;  // an enclosing cast or CASE does not replace the name
};

// The catalog's name of a type that the standard spells with keywords.
std::string_view catalog_name(const ast::TypeName& type) {
  static const absl::flat_hash_map<std::string_view, std::string_view> kNames{
      {"bigint", "int8"},     {"boolean", "bool"},  {"dec", "numeric"},
      {"decimal", "numeric"}, {"double", "float8"}, {"int", "int4"},
      {"integer", "int4"},    {"real", "float4"},   {"smallint", "int2"}};
  const std::string_view word = type.word;
  if (const auto found = kNames.find(word); found != kNames.end()) return found->second;
  if (word == "float") return type.type == kFloat32 ? "float4" : "float8";
  if (word == "char" || word == "character") return type.padded ? "bpchar" : "varchar";
  if (word == "bit" && type.is_varying) return "varbit";
  if (type.has_zone) return word == "time" ? "timetz" : "timestamptz";
  return word;
}

Candidate candidate(const ast::Expr& expr, ColumnLookup lookup);

// Returns the name of a query's first column, or nullopt for a star, which only binding can expand.
std::optional<std::string_view> first_name(const ast::Query& query, ColumnLookup lookup) {
  return std::visit(
      Overloaded{
          [&](const ast::Select* select) -> std::optional<std::string_view> {
            if (select->items.empty() || select->items.front().expr->as<ast::Star>() != nullptr)
              return {};
            const ast::SelectItem& item = select->items.front();
            return item.alias.empty() ? candidate(*item.expr, lookup).name : item.alias.text;
          },
          [](const ast::Values& /*values*/) { return std::optional<std::string_view>("column1"); },
          [&](const ast::SetChain& chain) { return first_name(*chain.first, lookup); },
          [&](const ast::Query* inner) { return first_name(*inner, lookup); },
      },
      query.body);
}

Candidate candidate(const ast::Expr& expr, ColumnLookup lookup) {
  const auto unless_stronger = [&](const ast::Expr* inner, std::string_view name) {
    const Candidate found = inner != nullptr ? candidate(*inner, lookup) : Candidate{};
    return found.is_strong ? found : Candidate{name};
  };
  return std::visit(
      Overloaded{
          [](const ast::ColumnRef& column) { return Candidate{column.path.back().text, true}; },
          [](const ast::Star& star) {
            return star.qualifier.empty() ? Candidate{}
                                          : Candidate{star.qualifier.back().text, true};
          },
          [](const ast::Call& call) {
            const bool is_trim = call.function.text == "trim" && !call.function.quoted;
            return Candidate{is_trim ? call.name : call.function.text, true};
          },
          [](const ast::Operator& op) {
            return op.name == "timezone" ? Candidate{op.name, true} : Candidate{};
          },
          [&](const ast::Cast& cast) {
            return unless_stronger(cast.arg, catalog_name(*cast.type));
          },
          [&](const ast::Case& choice) { return unless_stronger(choice.otherwise, "case"); },
          [&](const ast::Subquery& subquery) {
            return Candidate{first_name(*subquery.query, lookup).value_or(""), true};
          },
          [](const ast::Exists& /*node*/) { return Candidate{"exists", true}; },
          [](const ast::Row& /*node*/) { return Candidate{"row", true}; },
          [&](const ast::Special& special) {
            if (!special.name.empty()) return Candidate{special.name, true};
            return special.subject != nullptr ? candidate(*special.subject, lookup) : Candidate{};
          },
          [](const auto& /*node*/) { return Candidate{}; },
      },
      expr.node);
}

}  // namespace

std::optional<std::string> column_name(const ast::Expr& expr, ColumnLookup lookup) {
  const std::string_view name = candidate(expr, lookup).name;
  if (name.empty()) return {};
  // An unquoted name also finds a column that is declared in another case.
  const auto* column = expr.as<ast::ColumnRef>();
  const std::optional<ColumnInfo> found = column != nullptr ? lookup(*column) : std::nullopt;
  return std::string(found ? found->name : name);
}

}  // namespace sextant::postgres
