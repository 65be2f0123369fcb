#include "optimizer/catalog/definition.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <span>

#include "optimizer/catalog/near_miss.h"
#include "optimizer/catalog/settings.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/catalog/statistics.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

template <typename... Parts>
[[noreturn]] void refuse_table(const Table& table, const Parts&... parts) {
  throw Error(ErrorCode::InvalidArgument,
              absl::StrCat("table \"", display_name(table.name), "\": ", parts...));
}

void check_column_list(const Table& table, std::string_view what, std::span<const Ordinal> list) {
  if (list.empty()) refuse_table(table, what, " needs a column");
  absl::flat_hash_set<Ordinal> seen;
  for (const Ordinal ordinal : list) {
    if (ordinal >= table.columns.size()) refuse_table(table, what, " is on an unknown column");
    if (!seen.insert(ordinal).second) {
      refuse_table(table, what, " names column \"", table.columns[ordinal].name, "\" twice");
    }
  }
}

void check_columns(const Table& table) {
  if (table.columns.empty() || table.columns.size() > kMaxTableColumns) {
    refuse_table(table, "a table has 1 to ", kMaxTableColumns, " columns, not ",
                 table.columns.size());
  }
  absl::flat_hash_set<std::string_view> names;
  for (const Column& column : table.columns) {
    check_name("a column", column.name);
    if (!names.insert(column.name).second) {
      refuse_table(table, "column \"", column.name, "\" is declared twice");
    }
    if (column.type.id == TypeId::Null) {
      refuse_table(table, "column \"", column.name, "\" needs a type");
    }
    if (column.identity && !column.type.is_integer()) {
      refuse_table(table, "identity column \"", column.name, "\" must be an integer");
    }
  }
}

void check_keys_and_indexes(const Table& table) {
  for (const UniqueKey& key : table.keys) check_column_list(table, "a key", key.columns);
  if (std::ranges::count_if(table.keys, &UniqueKey::primary) > 1) {
    refuse_table(table, "a table has at most one primary key");
  }
  for (const ForeignKey& key : table.foreign_keys) {
    check_column_list(table, "a foreign key", key.columns);
    validate(key.referenced_table);
    if (key.referenced_columns.size() != key.columns.size()) {
      refuse_table(table, "a foreign key on ", key.columns.size(), " columns refers to ",
                   key.referenced_columns.size());
    }
  }
  absl::flat_hash_set<std::string_view> names;
  for (const Index& index : table.indexes) {
    check_name("an index", index.name);
    if (index.expressions.empty()) {
      check_column_list(table, "an index", index.columns);
    } else if (!index.columns.empty()) {
      refuse_table(table, "index \"", index.name, "\" has both columns and expressions");
    }
    if (!names.insert(index.name).second) {
      refuse_table(table, "index \"", index.name, "\" is declared twice");
    }
  }
}

void check_statistics_policy(const Table& table) {
  const StatisticsPolicy& policy = table.statistics_policy;
  if (!policy.columns.empty())
    check_column_list(table, "the list of columns to summarise", policy.columns);
  if (policy.groups.size() > kMaxColumnGroups) {
    refuse_table(table, "a table has at most ", kMaxColumnGroups, " column groups");
  }
  for (const std::vector<Ordinal>& group : policy.groups) {
    check_column_list(table, "a column group", group);
    if (group.size() < 2) refuse_table(table, "a column group needs two or more columns");
  }
}

void check_layout(const Table& table) {
  const Distribution& distribution = table.distribution;
  if (distribution.kind == DistributionKind::Hash) {
    check_column_list(table, "the distribution key", distribution.columns);
  } else if (!distribution.columns.empty()) {
    refuse_table(table, "only a distribution by hash has columns");
  }
  if (distribution.segments > kMaxSegments) {
    refuse_table(table, "a table is on at most ", kMaxSegments, " segments");
  }
  std::vector<Ordinal> sorted;
  sorted.reserve(table.sort_order.size());
  for (const OrderedColumn& column : table.sort_order) sorted.push_back(column.column);
  if (!sorted.empty()) check_column_list(table, "the sort order", sorted);
}

bool precedes(const PartitionBound& a, const PartitionBound& b) {
  const size_t common = std::min(a.values.size(), b.values.size());
  for (size_t i = 0; i < common; ++i) {
    if (const auto order = compare(a.values[i], b.values[i]); order != 0) return order < 0;
  }
  if (a.values.size() == b.values.size()) return !a.past && b.past;
  return a.values.size() == common ? !a.past : b.past;
}

void check_partitioning(const Table& table, const Partitioning& partitioning) {
  constexpr size_t kMaxPartitions = 10'000;
  const std::vector<Partition>& partitions = partitioning.partitions;
  if (table.kind == TableKind::Owned) refuse_table(table, "an owned table has no partitions");
  check_column_list(table, "the partitioning", partitioning.columns);
  for (const Ordinal column : partitioning.columns) {
    if (table.columns[column].type == kOpaque)
      refuse_table(table, "an opaque column cannot partition it");
  }
  if (partitions.size() > kMaxPartitions)
    refuse_table(table, "it may have at most ", kMaxPartitions, " partitions");
  if (std::ranges::count_if(partitions, &Partition::is_default) > 1)
    refuse_table(table, "only one partition can be the default");
  absl::flat_hash_set<std::string_view> names;
  for (const auto& [name, from, to, values, is_default] : partitions) {
    check_name("a partition", name);
    if (!names.insert(name).second) refuse_table(table, "two partitions are named \"", name, "\"");
    if (int{from || to} + int{!values.empty()} + int{is_default} > 1) {
      refuse_table(table, "partition \"", name,
                   "\" must be one of a range, a list and the default");
    }
    if (values.size() % partitioning.columns.size() != 0)
      refuse_table(table, "partition \"", name, "\" needs a value for each partitioning column");
    const auto has_null = [](const std::optional<PartitionBound>& bound) {
      return bound && std::ranges::any_of(bound->values, &Value::is_null);
    };
    if (has_null(from) || has_null(to) || (from && to && !precedes(*from, *to))) {
      refuse_table(table, "the range of partition \"", name, "\" is empty");
    }
  }
}

std::string unused_index_name(const Table& table, const UniqueKey& key) {
  constexpr size_t kRoomForSuffix = 16;
  const std::string_view stem =
      table.name.name.size() + kRoomForSuffix < kMaxNameBytes ? table.name.name.c_str() : "table";
  const std::string base = absl::StrCat(stem, key.primary ? "_pkey" : "_key");
  std::string name = base;
  for (int n = 1; std::ranges::contains(table.indexes, name, &Index::name); ++n) {
    name = absl::StrCat(base, n);
  }
  return name;
}

}  // namespace

std::optional<Ordinal> find_column(const Table& table, std::string_view name) {
  std::optional<Ordinal> found;
  for (Ordinal ordinal = 0; ordinal < table.columns.size(); ++ordinal) {
    const std::string& candidate = table.columns[ordinal].name;
    if (candidate == name) return ordinal;
    if (!found && absl::EqualsIgnoreCase(candidate, name)) found = ordinal;
  }
  return found;
}

Ordinal column_named(const Table& table, std::string_view name) {
  if (const std::optional<Ordinal> ordinal = find_column(table, name)) return *ordinal;
  NearMiss near_miss(name);
  for (const Column& column : table.columns) near_miss.consider(column.name);
  throw Error(ErrorCode::NotFound,
              absl::StrCat("table \"", display_name(table.name), "\" has no column \"", name, "\"",
                           near_miss.hint()));
}

void check_name(std::string_view what, std::string_view name) {
  if (name.empty() || name.size() > kMaxNameBytes || name.contains('\0')) {
    throw Error(ErrorCode::InvalidArgument, absl::StrCat("the name of ", what, " must have 1 to ",
                                                         kMaxNameBytes, " bytes, none of them 0"));
  }
}

void check_location(std::string_view location) {
  const size_t scheme_end = location.find("://");
  if (scheme_end == std::string_view::npos) return;
  const std::string_view rest = location.substr(scheme_end + 3);
  // A password may itself contain a slash, so the @ may come after the first slash. Only the colon
  // has to come before it.
  const bool has_password = rest.find(':') < rest.find('/') && rest.contains('@');
  if (has_password || rest.contains('?')) {
    throw Error(ErrorCode::InvalidArgument,
                "an address must not hold credentials or options; give those in the environment");
  }
}

void validate(const QualifiedName& name) {
  check_name("a catalog", name.catalog);
  check_name("a schema", name.schema);
  check_name("a table or view", name.name);
}

void validate(const Table& table) {
  validate(table.name);
  check_columns(table);
  check_keys_and_indexes(table);
  check_layout(table);
  if (table.partitioning) check_partitioning(table, *table.partitioning);
  check_statistics_policy(table);
}

void number_columns(Table& table) {
  table.last_column_id = 0;
  for (Column& column : table.columns) column.id = ++table.last_column_id;
}

bool have_same_ids(const Table& a, const Table& b) {
  return std::ranges::equal(a.columns, b.columns, {}, &Column::id, &Column::id);
}

bool keeps_statistics(DataType from, DataType to) {
  return from == to || (from.is_integer() && to.is_integer() && from.id < to.id);
}

void add_implied(Table& table) {
  for (const UniqueKey& key : table.keys) {
    if (!key.enforced) continue;
    if (key.primary) {
      for (const Ordinal ordinal : key.columns) table.columns[ordinal].not_null = true;
    }
    const auto serves = [&](const Index& index) {
      return index.is_plain() && index.columns == key.columns;
    };
    if (std::ranges::none_of(table.indexes, serves)) {
      table.indexes.push_back({unused_index_name(table, key), key.columns});
    }
  }
  if (table.kind == TableKind::Foreign) table.row_order = table.sort_order;
}

}  // namespace sextant
