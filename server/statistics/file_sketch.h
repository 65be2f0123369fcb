#pragma once

#include <cstdint>

#include "exec/storage/formats/input_files.h"
#include "optimizer/catalog/statistics.h"

namespace sextant::server {

inline constexpr double kAllRows = 1e18;

// Summarises the files, which were opened for this table. It stops after about `most_rows`. The
// caller fills in `observed_at` and `source`.
TableStatistics sketch_files(InputFiles& files, const Table& table, double most_rows = kAllRows);

}  // namespace sextant::server
