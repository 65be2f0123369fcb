// PostgreSQL's expressions in Sextant's terms.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/dialects/postgres/postgres.h"
#include "optimizer/types/decimal.h"

namespace sextant::postgres {
namespace {

// Sextant's own meaning is PostgreSQL's.
class PostgresReader final : public Reader {
 public:
  PostgresReader() : Reader("postgres", {}) {}

  Meaning meaning_of(std::string_view /*name*/) const override { return Meaning::Same; }

  const Expr* cast(const ExprKit& kit, const Expr* arg, DataType type) const override {
    return kit.coercion.cast(arg, type);
  }

  bool averages_as_sextant() const override { return true; }
  DataType average_type(DataType mean, DataType /*averaged*/) const override { return mean; }

 private:
  const Expr* divide(const ExprKit& kit, const Expr* dividend, const Expr* divisor) const override {
    return kit.apply("/", {dividend, divisor});
  }
};

}  // namespace

const Reader& reader() {
  static const PostgresReader kReader;
  return kReader;
}

}  // namespace sextant::postgres
