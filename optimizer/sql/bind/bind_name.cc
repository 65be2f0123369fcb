#include "optimizer/build/relation_lookup.h"
#include "optimizer/catalog/near_miss.h"
#include "optimizer/sql/bind/binder.h"

namespace sextant::sql {
namespace {

// Returns what `find` gives for the innermost block that has the name, or nullptr. An exact match
// further out wins over a loose one; see is_loose_match().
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

const Expr* Binder::bind_node(const ast::ColumnRef& node, Offset at, Block& block) {
  if (node.path.size() > 1) return qualified_column(node.path, block);
  const ast::Name& name = node.path.back();
  builder_.facts().note_bare_name(name.text);
  const auto find = [&](const Scope& scope) { return find_named(scope.columns, name); };
  if (syntax_.has_lateral_aliases && find(block.scope) == nullptr) {
    if (const Expr* value = block.clause.aliases ? aliased_value(name, block) : nullptr)
      return value;
    // In WHERE, engines differ on whether an alias hides a column of an enclosing query.
    const auto is_alias = [&](const ast::SelectItem& item) {
      return matches(name, item.alias.text);
    };
    if (is_native() && !block.clause.aliases && find_outwards(block, name, find) != nullptr &&
        std::ranges::any_of(block.items, is_alias)) {
      state_.context.keep_original(
          absl::StrCat("\"", name.text, "\" is both a column and an alias"));
    }
  }
  // The name may mean the function's whole value. The rewritten SQL would give the function a list
  // of column aliases, and if the value is a row, that would name only its first field.
  const auto hiding = std::ranges::find_if(block.scope.ranges, &Range::may_hide_columns);
  if (hiding != block.scope.ranges.end() && matches(name, hiding->name) &&
      syntax_.function_alias_is_value)
    leave_to_engine(at, "the value of a function that may give rows");
  if (const NamedColumn* column = find_outwards(block, name, find))
    return alias_over_column(name, column->id, block);
  if (const Expr* value = aliased_value(name, block)) return value;
  const auto find_range = [&](const Scope& scope) { return scope.find_range(node.path); };
  if (const Range* range = find_outwards(block, name, find_range)) return whole_row(*range, at);
  if (hiding == block.scope.ranges.end()) fail_unknown_column(node.path, block);
  leave_to_engine(at, "a column of a function whose columns are not known");
  return field_of(hiding->columns.front(), node.path);
}

// In `a.b.c`, the column may be any of the three parts. The parts before it name a table, and those
// after it name fields.
const Expr* Binder::qualified_column(ast::Path path, Block& block) {
  constexpr size_t kLongestQualifier = 3;
  for (size_t parts = std::min(path.size() - 1, kLongestQualifier); parts > 0; --parts) {
    const auto find = [&](const Scope& scope) { return scope.find_range(path.first(parts)); };
    const Range* range = find_outwards(block, path[parts - 1], find);
    if (range == nullptr) continue;
    if (const NamedColumn* column = find_named(range->columns, path[parts]))
      return field_of(*column, path.subspan(parts + 1));
    builder_.facts().note_bare_name(path[parts].text);
    if (!range->may_hide_columns) continue;
    leave_to_engine(path[parts].at, "a column of a function whose columns are not known");
    return field_of(range->columns.front(), path.subspan(parts));
  }
  builder_.facts().note_bare_name(path.front().text);
  const auto find = [&](const Scope& scope) { return find_named(scope.columns, path.front()); };
  const NamedColumn* column = find_outwards(block, path.front(), find);
  if (column == nullptr || exprs_.info(column->id).type != kOpaque)
    fail_unknown_column(path, block);
  return field_of(*column, path.subspan(1));
}

const Expr* Binder::field_of(const NamedColumn& column, ast::Path fields) {
  const Expr* value = exprs_.column(column.id);
  for (const ast::Name& field : fields) {
    if (!is_native()) source_.unsupported(field.at, "a field of a value");
    NativeText text;
    text.add_hole(Cohesion::Atom);
    text.append("." + engine_->spelling().name(spelt(field)), absl::StrCat(". ", field.text));
    const EngineType* type = state_.natives.unnamed_type(text, {&value, 1}, kOpaque);
    value = state_.natives.call(
        text, {.name = "field", .engine_type = type, .strict = true, .can_fail = false},
        {&value, 1});
  }
  return value;
}

// Returns the value of the select list's alias `name`, or nullptr if the clause sees no such alias.
const Expr* Binder::aliased_value(const ast::Name& name, Block& block) {
  if (block.clause.aliases) {
    Output* output = output_named(name, block);
    if (output == nullptr) return nullptr;
    return output->expr = block.draft.once(output->expr);
  }
  // WHERE is bound before the select list, so the aliased expression is bound here. That expression
  // sees only the aliases before its own.
  if (!syntax_.has_lateral_aliases) return nullptr;
  const std::span<const ast::SelectItem> items = block.items;
  const auto item = std::ranges::find_if(
      items, [&](const ast::SelectItem& each) { return matches(name, each.alias.text); });
  if (item == items.end()) return nullptr;
  const Tokens tokens = item->expr->written.tokens;
  charge_expansion(tokens.empty() ? 1 : tokens.back().end - tokens.front().begin, name.at);
  block.items = {items.begin(), item};
  const Expr* value = bind(*item->expr, block);
  block.items = items;
  if (value->is_volatile()) source_.unsupported(name.at, "an alias of a volatile value here");
  return value;
}

// In HAVING, QUALIFY and ORDER BY, engines differ on a name that is both a column and an alias of
// something else, so the original text is kept. The name is bound to the alias unless the column is
// itself selected, since the column might be an error there, as for `sum(x) AS x`.
const Expr* Binder::alias_over_column(const ast::Name& name, ColumnId column, Block& block) {
  const Expr* value = exprs_.column(column);
  if (!is_native() || !syntax_.aliases_may_hide_columns || !block.clause.prefers_aliases ||
      block.in_aggregate) {
    return value;
  }
  const auto output = std::ranges::find_if(
      block.outputs, [&](const Output& each) { return matches(name, each.name); });
  if (output == block.outputs.end() || output->expr == value) return value;
  state_.context.keep_original(absl::StrCat("\"", name.text, "\" is both a column and an alias"));
  const bool is_input =
      std::ranges::any_of(block.outputs, [&](const Output& each) { return each.expr == value; });
  return is_input ? value : output->expr;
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
  for (const ast::Name& part : {path.front(), path.back()}) {
    if (is_native() && std::ranges::contains(syntax_.system_columns, part.text))
      source_.unsupported(part.at, absl::StrCat("the system column ", part.text));
  }
  const auto is_alias = [&](const ast::SelectItem& item) {
    return matches(path.front(), item.alias.text);
  };
  for (const Block* level = block.outer; level != nullptr; level = level->outer) {
    if (syntax_.has_lateral_aliases && std::ranges::any_of(level->items, is_alias))
      source_.unsupported(path.front().at, "an alias of an enclosing query's select list");
  }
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
