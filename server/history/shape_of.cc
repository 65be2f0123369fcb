#include "server/history/shape_of.h"

#include <absl/strings/str_cat.h>

#include <cmath>

#include "optimizer/catalog/engine_profile.h"
#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/catalog/statistics.h"
#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/types/printable.h"
#include "optimizer/types/utf8.h"

namespace sextant::server {
namespace {

class Digest {
 public:
  void add(uint64_t number) { hash_ = sketch_hash(hash_, number); }
  void add(std::string_view text) { add(sketch_hash(text)); }
  uint64_t value() const { return hash_; }

 private:
  uint64_t hash_ = 0;
};

// Hashes the shape's text together with everything else that decides which forms the query has.
uint64_t id_of(const PlanContext& context, std::string_view text, SqlMode mode) {
  const Settings& settings = context.settings;
  const bool pins_database =
      settings.pin_database && dialect_of(settings.dialect).target()->forms().pins_whole_database;
  Digest digest;
  digest.add(text);
  digest.add(absl::StrCat(context.profile.name, " ", context.segments(), " ", mode, pins_database));
  for (const std::string& rule : settings.disabled_rules) digest.add(rule);
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    for (const std::string& part :
         {table->database, table->name.catalog, table->name.schema, table->name.name})
      digest.add(part);
  }
  return digest.value();
}

void add_schema(const Table& table, Digest& digest) {
  for (const Column& column : table.columns) digest.add(static_cast<uint64_t>(column.type.id));
  for (const Index& index : table.indexes) {
    digest.add(index.predicate);
    for (const Ordinal column : index.columns) digest.add(column);
    for (const std::string& expression : index.expressions) digest.add(expression);
  }
}

void write_situation(const PlanContext& context, const PhysicalPlan& plan,
                     store::v1::Situation& out) {
  Digest schema;
  Digest revisions;
  double log_rows = 0;
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    add_schema(*table, schema);
    if (!table->statistics) continue;
    revisions.add(table->statistics->revision);
    log_rows += std::log2(1 + table->statistics->rows.value_or(0));
  }
  // A fixed time for the work that the cost leaves out, such as parsing. It dominates quick
  // queries.
  constexpr double kFixedSeconds = 1e-3;
  out.set_log_seconds(static_cast<float>(
      std::log2(kFixedSeconds + (kSecondsPerCost * plan.cost.total(context.profile.weights)))));
  out.set_log_selectivity(static_cast<float>(plan.log_selectivity));
  out.set_log_rows(static_cast<float>(log_rows));
  out.set_schema(static_cast<uint32_t>(schema.value()));
  out.set_statistics(static_cast<uint32_t>(revisions.value()));
}

std::string start_of(std::string_view text, int64_t characters) {
  const size_t bytes = utf8_offset(text, characters);
  return printable(text.substr(0, bytes)) + (bytes < text.size() ? " ..." : "");
}

}  // namespace

store::v1::Ticket ticket_for(const PlanContext& context, std::string_view text,
                             const PhysicalPlan& plan, SqlMode mode) {
  constexpr int64_t kTextCharacters = 500;
  constexpr int64_t kNameCharacters = 100;
  store::v1::Ticket ticket;
  ticket.set_shape(id_of(context, text, mode));
  store::v1::Shape& header = *ticket.mutable_header();
  header.set_text(start_of(text, kTextCharacters));
  header.set_engine(start_of(context.profile.name, kNameCharacters));
  header.set_database(start_of(context.settings.database, kNameCharacters));
  write_situation(context, plan, *ticket.mutable_situation());
  return ticket;
}

std::string shape_name(uint64_t id) { return absl::StrCat(absl::Hex(id, absl::kZeroPad16)); }

}  // namespace sextant::server
