#include "optimizer/ir/facts.h"

#include <algorithm>

namespace sextant {
namespace {

template <typename Item>
void add_once(std::vector<Item>& list, Item item) {
  if (!std::ranges::contains(list, item)) list.push_back(std::move(item));
}

void add_once_by_name(std::vector<FunctionFact>& list, FunctionFact function) {
  if (!std::ranges::contains(list, function.name, &FunctionFact::name))
    list.push_back(std::move(function));
}

}  // namespace

TableFacts& FactRecorder::of(const Table& table) {
  const auto found = std::ranges::find(facts_.tables, &table, &TableFacts::table);
  return found != facts_.tables.end() ? *found : facts_.tables.emplace_back(&table);
}

void FactRecorder::note_not_null(const TableRef& source) {
  std::vector<Ordinal>& ordinals = of(*source.table).not_null;
  if (!ordinals.empty()) return;
  for (Ordinal ordinal = 0; ordinal < source.table->columns.size(); ++ordinal) {
    if (source.table->columns[ordinal].not_null) ordinals.push_back(ordinal);
  }
}

std::span<const UniqueKey* const> FactRecorder::unique_keys(const TableRef& source) {
  std::vector<const UniqueKey*>& keys = of(*source.table).keys;
  if (keys.empty()) {
    for (const UniqueKey& key : source.table->keys) {
      if (key.enforced) keys.push_back(&key);
    }
  }
  return keys;
}

bool FactRecorder::has_primary_key_among(const TableRef& source, const ColumnSet& columns) {
  const auto is_among = [&](Ordinal ordinal) { return columns.contains(source.column(ordinal)); };
  const std::span<const UniqueKey* const> keys = unique_keys(source);
  const auto found = std::ranges::find_if(keys, [&](const UniqueKey* key) {
    return key->primary && std::ranges::all_of(key->columns, is_among);
  });
  if (found == keys.end()) return false;
  of(*source.table).grouping_key = *found;
  note_not_null(source);
  return true;
}

bool FactRecorder::has_foreign_key(const TableRef& child, const TableRef& parent,
                                   absl::FunctionRef<bool(const ForeignKey&)> test) {
  const std::vector<ForeignKey>& keys = child.table->foreign_keys;
  const auto found = std::ranges::find_if(keys, [&](const ForeignKey& key) {
    return key.enforced && !parent.only && key.referenced_table == parent.table->name && test(key);
  });
  if (found == keys.end()) return false;
  add_once(of(*child.table).foreign_keys, &*found);
  of(*parent.table).is_referenced = true;
  return true;
}

void FactRecorder::note_scan(const TableRef& source) {
  of(*source.table);
  scans_.push_back(source);
}

void FactRecorder::note_name(const Relation& relation, std::span<const Identifier> written) {
  NameParts parts;
  for (const Identifier& part : written) parts.emplace_back(part.text);
  if (relation.table) {
    add_once(of(*relation.table).written_names, std::move(parts));
  } else if (!relation.view->is_engines) {
    add_once(facts_.views, std::move(parts));
  }
}

void FactRecorder::note_all_columns(const TableRef& source) {
  if (source.table != nullptr) of(*source.table).has_all_columns = true;
}

void FactRecorder::note_function(FunctionFact function) {
  add_once_by_name(facts_.functions, std::move(function));
}

void FactRecorder::note_operator(FunctionFact symbol) {
  add_once_by_name(facts_.operators, std::move(symbol));
}

}  // namespace sextant
