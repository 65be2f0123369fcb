#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <span>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant::cli {

enum class RowFormat : uint8_t {
  Table,
  Csv,
  Json,
  Plan,  // the lines of EXPLAIN, as they are
};

// Writes one result as it arrives, in bounded memory.
class RowPrinter {
 public:
  virtual ~RowPrinter() = default;

  virtual void print(const Batch& batch) = 0;
  // Not called if the query fails.
  virtual void finish() = 0;
};

std::unique_ptr<RowPrinter> make_row_printer(RowFormat format, std::span<const Column> columns,
                                             std::ostream& out);

}  // namespace sextant::cli
