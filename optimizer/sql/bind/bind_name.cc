#include "optimizer/build/relation_lookup.h"
#include "optimizer/catalog/near_miss.h"
#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

// What `find` gives for the innermost block that has the name, or nullptr.
auto find_outwards(const Block& block, const Identifier& name, const auto& find) {
  decltype(find(block.scope)) loose = nullptr;
  for (const Block* level = &block; level != nullptr; level = level->outer) {
    const auto* found = find(level->scope);
    if (found != nullptr && !is_loose_match(name, found->name)) return found;
    if (loose == nullptr) loose = found;
  }
  return loose;
}

}  // namespace

const Expr* Binder::bind_node(const ast::ColumnRef& node, Offset /*at*/, Block& block) {
  const ast::Name& name = node.path.back();
  if (node.path.size() > 1) {
    const Range& range = range_named(node.path.first(node.path.size() - 1), block);
    if (const NamedColumn* column = find_named(range.columns, name))
      return exprs_.column(column->id);
    fail_unknown_column(node.path, block);
  }
  const auto find = [&](const Scope& scope) { return find_named(scope.columns, name); };
  if (const NamedColumn* column = find_outwards(block, name, find))
    return exprs_.column(column->id);
  Output* output = block.clause.aliases ? output_named(name, block) : nullptr;
  if (output == nullptr) fail_unknown_column(node.path, block);
  output->expr = block.draft.once(output->expr);
  return output->expr;
}

Output* Binder::output_named(const ast::Name& name, Block& block) const {
  const bool has_exact = std::ranges::contains(block.outputs, name.text, &Output::name);
  Output* found = nullptr;
  for (Output& output : block.outputs) {
    if (has_exact ? output.name != name.text : !matches(name, output.name)) continue;
    if (found != nullptr && found->expr != output.expr) {
      source_.fail(name.at,
                   absl::StrCat("\"", name.text, "\" is ambiguous: the select list has it twice"));
    }
    found = &output;
  }
  return found;
}

const Range& Binder::range_named(ast::Path qualifier, const Block& block) const {
  const auto find = [&](const Scope& scope) { return scope.find_range(qualifier); };
  if (const Range* range = find_outwards(block, qualifier.back(), find)) return *range;
  NearMiss near_miss(qualifier.back().text);
  std::string hint;
  for (const Block* level = &block; level != nullptr; level = level->outer) {
    for (const Range& range : level->scope.ranges) {
      near_miss.consider(range.name);
      const Table* table = range.source.table;
      if (table != nullptr && range.relation == nullptr &&
          matches(qualifier.back(), table->name.name)) {
        hint = absl::StrCat("; use its alias \"", range.name, "\"");
      }
    }
  }
  source_.fail(qualifier.front().at,
               absl::StrCat("no table \"", dotted(identifiers(qualifier)), "\" is visible here",
                            hint.empty() ? near_miss.hint() : hint),
               ErrorCode::NotFound);
}

void Binder::fail_unknown_column(ast::Path path, const Block& block) const {
  NearMiss near_miss(path.back().text);
  const auto consider = [&](NamedColumns columns) {
    for (const NamedColumn& column : columns) near_miss.consider(column.name);
  };
  std::string hint;
  if (path.size() > 1) {
    consider(range_named(path.first(path.size() - 1), block).columns);
  } else {
    for (const Block* level = &block; level != nullptr; level = level->outer)
      consider(level->scope.columns);
    if (block.clause.aliases) {
      for (const Output& output : block.outputs) near_miss.consider(output.name);
    }
    if (path.back().quoted) hint = "; a string goes in single quotes";
  }
  if (!near_miss.hint().empty()) hint = near_miss.hint();
  source_.fail(path.front().at,
               absl::StrCat("there is no column \"", dotted(identifiers(path)), "\"", hint),
               ErrorCode::NotFound);
}

}  // namespace sextant::sql
