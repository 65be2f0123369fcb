#pragma once

#include <cstdint>
#include <string>

#include "optimizer/catalog/table.h"
#include "sextant/v1/statistics.pb.h"

namespace sextant::cli {

// A table's statistics for people to read, with a line and a small histogram for each column.
std::string statistics_text(const Table& table, const v1::GetStatisticsResponse& response,
                            int64_t now);

}  // namespace sextant::cli
