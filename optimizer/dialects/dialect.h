#pragma once

#include <string_view>

#include "optimizer/catalog/dialect_id.h"
#include "optimizer/dialects/syntax.h"

namespace sextant {

class Reader;
class Target;

// All that Sextant knows of one engine's SQL. Each folder beside this file has one of these, and no
// code elsewhere tests which engine it is dealing with.
class Dialect {
 public:
  Dialect() = default;
  Dialect(const Dialect&) = delete;
  Dialect& operator=(const Dialect&) = delete;
  virtual ~Dialect() = default;

  virtual std::string_view name() const = 0;
  // How the dialect's text is tokenized and parsed.
  virtual const Syntax& syntax() const = 0;
  // What the dialect's functions, operators and casts mean in Sextant's terms.
  virtual const Reader& reader() const = 0;
  // How a plan is written in the dialect, or nullptr if the dialect is only read.
  virtual const Target* target() const = 0;
};

const Dialect& dialect_of(DialectId id);

// One for each folder.
const Dialect& postgres_dialect();
const Dialect& duckdb_dialect();
const Dialect& spark_dialect();
const Dialect& mysql_dialect();
const Dialect& datafusion_dialect();

}  // namespace sextant
