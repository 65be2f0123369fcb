#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_options.h"
#include "optimizer/catalog/table.h"

namespace sextant {

// For each of `wanted`, returns the position in `given` of the column with the same name. It tries
// an exact match, then ignores letter case, and then also spaces, hyphens and underscores, so
// "Order ID" matches order_id. Throws InvalidArgument if two columns match equally well.
std::vector<std::optional<size_t>> find_columns(std::span<const Column> given,
                                                std::span<const Column> wanted);

// Input column `sources[i]` fills the table's column `ordinals[i]`. The ordinals ascend.
struct ColumnMatch {
  std::vector<size_t> sources;
  std::vector<Ordinal> ordinals;
};

// Matches input columns to a table's by name. A table column that the input lacks causes a warning.
// An extra input column is an error unless `leniency` allows it. Both at once suggest a misspelled
// name, which is an error even under kStatisticsLeniency, and passes only if the user asked to skip
// extra columns.
ColumnMatch match_columns(std::span<const Column> given, std::span<const Column> table,
                          const WarningSink& warn, Leniency leniency = {});

}  // namespace sextant
