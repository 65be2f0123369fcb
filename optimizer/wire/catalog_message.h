#pragma once

#include <span>
#include <vector>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/catalog/table.h"
#include "sextant/v1/catalog.pb.h"

// Converts catalog declarations to and from their protobuf messages. Reading throws InvalidArgument
// or NotFound.

namespace sextant {

using OrderMessage = google::protobuf::RepeatedPtrField<v1::Table::OrderedColumn>;

void write_order(const Table& table, std::span<const OrderedColumn> order, OrderMessage& out);
std::vector<OrderedColumn> read_order(const Table& table, const OrderMessage& message);

void write_foreign_key(const Table& table, const ForeignKey& key, v1::Table::ForeignKey& out);
void write_column(const Column& column, v1::Table::Column& out);
Column read_column(const v1::Table::Column& message);

// Writes only the table's distribution, sort order and partitioning.
void write_layout(const Table& table, v1::Table& out);
void write_table(const Table& table, v1::Table& out);
// The table has no ids, and is yet to be validated.
Table read_table(const v1::Table& message);

void write_view(const View& view, v1::View& out);
View read_view(const v1::View& message);

void write_function(const DeclaredFunction& function, v1::Function& out);
// The caller must validate the result.
DeclaredFunction read_function(const v1::Function& message);

}  // namespace sextant
