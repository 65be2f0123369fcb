#pragma once

#include <cstdint>

#include "optimizer/catalog/statistics.h"
#include "sextant/v1/summary.pb.h"

// Converts statistics to and from their protobuf messages, except for the reported row count and
// the revision.

namespace sextant {

// How a message refers to a table's columns. Ids stay valid when a column is renamed.
enum class ColumnKeys : uint8_t { Names, Ids };

void write_statistics(const TableStatistics& statistics, const Table& table,
                      v1::TableStatistics& out, ColumnKeys keys = ColumnKeys::Names);
// Throws InvalidArgument or NotFound. The result is yet to be validated.
TableStatistics read_statistics(const v1::TableStatistics& message, const Table& table,
                                ColumnKeys keys = ColumnKeys::Names);

// A moment is in microseconds since 1970.
void write_moment(int64_t moment, google::protobuf::Timestamp& out);
int64_t read_moment(const google::protobuf::Timestamp& message);

}  // namespace sextant
