#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_options.h"
#include "optimizer/catalog/table.h"

namespace sextant {

// For each of `wanted`, the place in `given` of the column of its name: spelled the same, or else
// in another letter case, or else with other spaces and underscores. Throws InvalidArgument if two
// fit equally well.
std::vector<std::optional<size_t>> find_columns(std::span<const Column> given,
                                                std::span<const Column> wanted);

// Which of the given columns fills which of a table's, in the table's order.
struct ColumnMatch {
  std::vector<size_t> sources;
  std::vector<Ordinal> ordinals;
};

// Columns may be lacking, with a warning. So may some be left over, if that is allowed. Both at
// once suggest a misspelling, which statistics refuse too.
ColumnMatch match_columns(std::span<const Column> given, std::span<const Column> table,
                          const WarningSink& warn, Leniency leniency = {});

}  // namespace sextant
