#pragma once

#include <string>

#include "optimizer/estimate/table_estimate.h"

namespace sextant {

// A figure of how a column's rows are spread, with those predicted since the statistics. Empty if
// the statistics do not tell.
std::string histogram_svg(const TableEstimate& table, Ordinal column);

}  // namespace sextant
