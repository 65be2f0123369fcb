#include "optimizer/dialects/dialect.h"

#include <algorithm>
#include <array>

namespace sextant {

const Dialect& dialect_of(DialectId id) {
  // In the order of kDialectNames.
  static const std::array<const Dialect*, kDialectNames.size()> kDialects{
      &postgres_dialect(), &duckdb_dialect(), &spark_dialect(), &mysql_dialect(),
      &datafusion_dialect()};
  return *kDialects[static_cast<size_t>(id)];
}

}  // namespace sextant
