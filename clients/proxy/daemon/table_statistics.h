#pragma once

#include <optional>

#include "clients/proxy/daemon/reader.h"
#include "sextant/v1/catalog.pb.h"
#include "sextant/v1/summary.pb.h"

namespace sextant::proxy {

// Reads the statistics that ANALYZE has gathered, and brings them up to date with a sample of at
// most 10,000 pages. The sample also shows which columns are correlated. Returns nothing if the
// table was never analyzed and cannot be sampled.
std::optional<v1::TableStatistics> read_table_statistics(Reader& reader, const v1::Table& table,
                                                         bool can_be_sampled);

}  // namespace sextant::proxy
