#pragma once

#include <optional>

#include "clients/proxy/daemon/reader.h"
#include "sextant/v1/catalog.pb.h"
#include "sextant/v1/summary.pb.h"

namespace sextant::proxy {

// What ANALYZE has gathered, brought up to date by a sample of at most 10,000 pages. The sample
// also shows which columns go together. Nothing if there is neither.
std::optional<v1::TableStatistics> read_table_statistics(Reader& reader, const v1::Table& table,
                                                         bool can_be_sampled);

}  // namespace sextant::proxy
