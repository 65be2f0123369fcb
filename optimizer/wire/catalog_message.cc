#include "optimizer/wire/catalog_message.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/catalog/definition.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/value_message.h"

namespace sextant {
namespace {

using NameList = google::protobuf::RepeatedPtrField<std::string>;

static_assert(wire_enum<v1::Distribution::Kind>(DistributionKind::Coordinator) ==
              v1::Distribution::KIND_COORDINATOR);

// The inverse of wire_enum(). UNSPECIFIED becomes the internal enum's first value.
template <typename Ours>
Ours our_enum(int wire, int last, std::string_view what) {
  if (wire < 0 || wire > last) {
    throw Error(ErrorCode::InvalidArgument, absl::StrCat("there is no ", what, " ", wire));
  }
  return static_cast<Ours>(std::max(wire - 1, 0));
}

void write_column_names(const Table& table, std::span<const Ordinal> columns, NameList& out) {
  for (const Ordinal ordinal : columns) *out.Add() = table.columns[ordinal].name;
}

std::vector<Ordinal> read_column_names(const Table& table, const NameList& names) {
  std::vector<Ordinal> columns;
  for (const std::string& name : names) columns.push_back(column_named(table, name));
  return columns;
}

void write_constraints(const Table& table, v1::Table& out) {
  for (const UniqueKey& key : table.keys) {
    v1::Table::Key& message = *out.add_keys();
    write_column_names(table, key.columns, *message.mutable_columns());
    message.set_primary(key.primary);
    message.set_not_enforced(!key.enforced);
  }
  for (const ForeignKey& key : table.foreign_keys)
    write_foreign_key(table, key, *out.add_foreign_keys());
}

void read_constraints(const v1::Table& message, Table& table) {
  for (const v1::Table::Key& key : message.keys()) {
    table.keys.push_back(
        {read_column_names(table, key.columns()), key.primary(), !key.not_enforced()});
  }
  for (const v1::Table::ForeignKey& key : message.foreign_keys()) {
    table.foreign_keys.push_back(
        {read_column_names(table, key.columns()), read_name(key.referenced_table()),
         std::vector(key.referenced_columns().begin(), key.referenced_columns().end()),
         !key.not_enforced()});
  }
}

void write_partitioning(const Table& table, v1::Partitioning& out) {
  const std::vector<Ordinal>& columns = table.partitioning->columns;
  out.set_column(table.columns[columns.front()].name);
  for (const Ordinal column : std::span(columns).subspan(1))
    out.add_further_columns(table.columns[column].name);
  for (const auto& [name, from, to, values, is_default] : table.partitioning->partitions) {
    v1::Partitioning::Partition& message = *out.add_partitions();
    message.set_name(name);
    for (size_t i = 0; from && i < from->values.size(); ++i)
      write_value(from->values[i],
                  i == 0 ? *message.mutable_lower() : *message.add_further_lower());
    for (size_t i = 0; to && i < to->values.size(); ++i)
      write_value(to->values[i], i == 0 ? *message.mutable_upper() : *message.add_further_upper());
    message.set_excludes_lower(from && from->past);
    message.set_includes_upper(to && to->past);
    for (const Value& value : values) write_value(value, *message.add_values());
    message.set_is_default(is_default);
  }
}

Partitioning read_partitioning(const Table& table, const v1::Partitioning& message) {
  Partitioning partitioning{{column_named(table, message.column())}};
  std::vector<Ordinal>& columns = partitioning.columns;
  for (const std::string& name : message.further_columns())
    columns.push_back(column_named(table, name));
  const auto add_value = [&](const v1::Value& written, std::vector<Value>& values) {
    const DataType type = table.columns[columns[values.size() % columns.size()]].type;
    if (values.emplace_back(read_value(written, type)).type() == type) return;
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("a partition's bound must be of type ", type.name()));
  };
  const auto read_bound = [&](const v1::Value& first, const auto& further, bool past) {
    if (std::cmp_greater_equal(further.size(), columns.size()))
      throw Error(ErrorCode::InvalidArgument, "a partition's bound has more values than columns");
    PartitionBound bound{.past = past};
    add_value(first, bound.values);
    for (const v1::Value& value : further) add_value(value, bound.values);
    return bound;
  };
  for (const v1::Partitioning::Partition& declared : message.partitions()) {
    Partition& partition = partitioning.partitions.emplace_back(declared.name());
    if (declared.has_lower())
      partition.from =
          read_bound(declared.lower(), declared.further_lower(), declared.excludes_lower());
    if (declared.has_upper())
      partition.to =
          read_bound(declared.upper(), declared.further_upper(), declared.includes_upper());
    for (const v1::Value& value : declared.values()) add_value(value, partition.values);
    partition.is_default = declared.is_default();
  }
  return partitioning;
}

void write_policy(const Table& table, v1::StatisticsPolicy& out) {
  const StatisticsPolicy& policy = table.statistics_policy;
  write_column_names(table, policy.columns, *out.mutable_columns());
  for (const std::vector<Ordinal>& group : policy.groups) {
    write_column_names(table, group, *out.add_groups()->mutable_columns());
  }
  out.set_max_age_micros(policy.max_age);
  out.set_no_samples(!policy.samples);
  out.set_no_columns(policy.no_columns);
}

StatisticsPolicy read_policy(const Table& table, const v1::StatisticsPolicy& message) {
  StatisticsPolicy policy{.columns = read_column_names(table, message.columns()),
                          .max_age = message.max_age_micros(),
                          .samples = !message.no_samples(),
                          .no_columns = message.no_columns()};
  for (const v1::StatisticsPolicy::Group& group : message.groups()) {
    policy.groups.push_back(read_column_names(table, group.columns()));
  }
  return policy;
}

}  // namespace

void write_order(const Table& table, std::span<const OrderedColumn> order, OrderMessage& out) {
  for (const OrderedColumn& column : order) {
    v1::Table::OrderedColumn& message = *out.Add();
    message.set_column(table.columns[column.column].name);
    message.set_direction(wire_enum<v1::Direction>(column.direction));
    message.set_nulls_first(column.nulls_first);
  }
}

std::vector<OrderedColumn> read_order(const Table& table, const OrderMessage& message) {
  std::vector<OrderedColumn> order;
  for (const v1::Table::OrderedColumn& column : message) {
    order.push_back({column_named(table, column.column()),
                     our_enum<Direction>(column.direction(), v1::Direction_MAX, "direction"),
                     column.nulls_first()});
  }
  return order;
}

void write_column(const Column& column, v1::Table::Column& out) {
  out.set_name(column.name);
  write_type(column.type, *out.mutable_type());
  out.set_not_null(column.not_null);
  out.set_identity(column.identity);
  // Empty strings are not set, since even those are allocated, and this runs for the columns in
  // every plan's facts.
  if (!column.default_sql.empty()) out.set_default_sql(column.default_sql);
  if (column.type == kOpaque) {
    out.set_opaque_type(column.engine_type);
  } else if (!column.engine_type.empty()) {
    out.set_engine_type(column.engine_type);
  }
  out.set_padded(column.padded);
  out.set_inferred(column.inferred);
  if (!column.collation.empty()) out.set_collation(column.collation);
  out.set_equality(static_cast<v1::Table::Equality>(column.equality));
  if (!column.signature.empty()) out.set_signature(column.signature);
}

Column read_column(const v1::Table::Column& message) {
  if (!v1::Table::Equality_IsValid(message.equality()))
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("there is no equality ", message.equality()));
  return {
      .name = message.name(),
      .type = read_type(message.type()),
      .not_null = message.not_null(),
      .identity = message.identity(),
      .padded = message.padded(),
      .inferred = message.inferred(),
      .default_sql = message.default_sql(),
      .engine_type = message.opaque_type().empty() ? message.engine_type() : message.opaque_type(),
      .collation = message.collation(),
      .equality = static_cast<Equality>(message.equality()),
      .signature = message.signature()};
}

void write_foreign_key(const Table& table, const ForeignKey& key, v1::Table::ForeignKey& out) {
  write_column_names(table, key.columns, *out.mutable_columns());
  write_name(key.referenced_table, *out.mutable_referenced_table());
  out.mutable_referenced_columns()->Assign(key.referenced_columns.begin(),
                                           key.referenced_columns.end());
  out.set_not_enforced(!key.enforced);
}

void write_layout(const Table& table, v1::Table& out) {
  v1::Distribution& distribution = *out.mutable_distribution();
  distribution.set_kind(wire_enum<v1::Distribution::Kind>(table.distribution.kind));
  write_column_names(table, table.distribution.columns, *distribution.mutable_columns());
  distribution.set_segments(table.distribution.segments);
  distribution.set_hash_family(table.distribution.hash_family);
  write_order(table, table.sort_order, *out.mutable_sort_order());
  if (table.partitioning) write_partitioning(table, *out.mutable_partitioning());
}

void write_table(const Table& table, v1::Table& out) {
  write_name(table.name, *out.mutable_name());
  for (const Column& column : table.columns) write_column(column, *out.add_columns());
  write_constraints(table, out);
  for (const Index& index : table.indexes) {
    v1::Table::Index& message = *out.add_indexes();
    message.set_name(index.name);
    write_column_names(table, index.columns, *message.mutable_columns());
    message.mutable_expressions()->Assign(index.expressions.begin(), index.expressions.end());
    message.set_predicate(index.predicate);
  }
  write_layout(table, out);
  out.set_location(table.location);
  out.set_owned(table.kind == TableKind::Owned);
  out.set_provisional(table.provisional);
  out.set_database(table.database);
  out.set_signature(table.signature);
  out.set_imported_from(table.imported_from);
  write_policy(table, *out.mutable_statistics_policy());
}

Table read_table(const v1::Table& message) {
  Table table{.name = read_name(message.name()),
              .kind = message.owned() ? TableKind::Owned : TableKind::Foreign,
              .location = message.location(),
              .provisional = message.provisional(),
              .database = message.database(),
              .signature = message.signature(),
              .imported_from = message.imported_from()};
  for (const v1::Table::Column& column : message.columns())
    table.columns.push_back(read_column(column));
  // Validate first, so that a table with too many columns is refused before any is looked up by
  // name.
  validate(table);
  read_constraints(message, table);
  for (const v1::Table::Index& index : message.indexes()) {
    table.indexes.push_back({index.name(), read_column_names(table, index.columns()),
                             std::vector(index.expressions().begin(), index.expressions().end()),
                             index.predicate()});
  }
  const v1::Distribution& distribution = message.distribution();
  table.distribution = {
      our_enum<DistributionKind>(distribution.kind(), v1::Distribution::Kind_MAX, "distribution"),
      read_column_names(table, distribution.columns()), distribution.segments(),
      distribution.hash_family()};
  table.sort_order = read_order(table, message.sort_order());
  table.statistics_policy = read_policy(table, message.statistics_policy());
  if (message.has_partitioning())
    table.partitioning = read_partitioning(table, message.partitioning());
  return table;
}

void write_view(const View& view, v1::View& out) {
  write_name(view.name, *out.mutable_name());
  out.set_sql(view.sql);
  out.mutable_column_names()->Assign(view.column_names.begin(), view.column_names.end());
  out.mutable_search_path()->Assign(view.search_path.begin(), view.search_path.end());
  out.set_is_engines(view.is_engines);
}

View read_view(const v1::View& message) {
  return {read_name(message.name()), message.sql(),
          std::vector(message.column_names().begin(), message.column_names().end()),
          std::vector(message.search_path().begin(), message.search_path().end()),
          message.is_engines()};
}

void write_function(const DeclaredFunction& function, v1::Function& out) {
  out.set_name(function.name);
  for (const DeclaredFunction::Overload& overload : function.overloads) {
    v1::Function::Overload& message = *out.add_overloads();
    for (const DataType type : overload.arguments) write_type(type, *message.add_arguments());
    write_type(overload.result, *message.mutable_result());
    message.set_volatility(wire_enum<v1::Function::Volatility>(overload.volatility));
    message.set_strict(overload.strict);
    message.set_cost(overload.cost);
  }
}

DeclaredFunction read_function(const v1::Function& message) {
  DeclaredFunction function{message.name()};
  for (const v1::Function::Overload& declared : message.overloads()) {
    DeclaredFunction::Overload& overload = function.overloads.emplace_back();
    for (const v1::DataType& type : declared.arguments())
      overload.arguments.push_back(read_type(type));
    overload.result = read_type(declared.result());
    if (declared.volatility() != v1::Function::VOLATILITY_UNSPECIFIED) {
      overload.volatility =
          our_enum<Volatility>(declared.volatility(), v1::Function::Volatility_MAX, "volatility");
    }
    overload.strict = declared.strict();
    if (declared.cost() != 0) overload.cost = declared.cost();
  }
  return function;
}

}  // namespace sextant
