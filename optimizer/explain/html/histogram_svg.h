#pragma once

#include <string>

#include "optimizer/estimate/table_estimate.h"

namespace sextant {

// Draws a histogram of a column's values, including the rows that are predicted to have been added
// since the statistics were taken. Returns "" if the statistics have nothing to draw.
std::string histogram_svg(const TableEstimate& table, Ordinal column);

}  // namespace sextant
