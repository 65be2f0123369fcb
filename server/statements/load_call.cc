#include "server/statements/load_call.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "exec/storage/formats/ipc.h"
#include "exec/storage/formats/row_bytes.h"
#include "exec/storage/formats/widening.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/sql/statements/bind.h"
#include "optimizer/wire/value_message.h"
#include "server/request.h"

namespace sextant::server {
namespace {

constexpr size_t kLoadBatchRows = 8192;
constexpr size_t kLoadBatchBytes = size_t{16} << 20U;

bool have_one_shape(std::span<const Column> a, std::span<const Column> b) {
  return std::ranges::equal(
      a, b, [](const Column& x, const Column& y) { return x.name == y.name && x.type == y.type; });
}

void check_owned(const Table& table) {
  if (table.kind == TableKind::Owned) return;
  throw Error(ErrorCode::FailedPrecondition,
              absl::StrCat("\"", display_name(table.name),
                           "\" is a foreign table, and takes statistics but no rows"));
}

Table table_to_load(const Snapshot& catalog, const v1::LoadRequest& request,
                    const std::vector<Column>& given) {
  if (!request.create_if_missing() || find_relation(catalog, request.table())) {
    const auto table = table_named(catalog, request.table());
    check_owned(*table);
    return *table;
  }
  Table table{.name = read_name(request.table()), .kind = TableKind::Owned, .columns = given};
  for (Column& column : table.columns) {
    if (column.type.id == TypeId::Null) column.type = kString;
    column.inferred = true;
  }
  prepare_owned(table);
  return table;
}

}  // namespace

void LoadReceiver::start(const v1::LoadRequest& request, const std::vector<Column>& given) {
  const WarningSink warn = [this](const std::string& message) { context_->warn(message); };
  context_ =
      std::make_unique<PlanContext>(PlanningInputs{.settings = read_settings(request.settings()),
                                                   .limits = area_.options.query_limits,
                                                   .check_cancelled = check_cancelled_});
  table_ = table_to_load(area_.store.snapshot(), request, given);
  given_ = given;
  match_ = match_columns(given, table_.columns, warn);
  stored_ = table_.columns;
  widens_ = request.widen();
  if (widens_) widen_columns();
  for (size_t i = 0; i < match_.ordinals.size(); ++i) {
    casts_.emplace_back(given[match_.sources[i]].type, table_.columns[match_.ordinals[i]], warn);
  }
  std::vector<const Expr*> defaults;
  std::vector<Ordinal> generated;
  for (Ordinal ordinal = 0; ordinal < table_.columns.size(); ++ordinal) {
    if (std::ranges::binary_search(match_.ordinals, ordinal)) continue;
    defaulted_.push_back(ordinal);
    defaults.push_back(sql::bind_default(*context_, table_.columns[ordinal]));
    if (table_.columns[ordinal].identity) generated.push_back(ordinal);
  }
  defaults_.emplace(defaults, std::span<const ColumnId>(), context_->settings.now);
  append_.emplace(area_.tables, *context_, table_, generated, TableAppend::Origin::Load);
  table_.files.clear();
}

void LoadReceiver::widen_columns() {
  for (size_t i = 0; i < match_.ordinals.size(); ++i) {
    Column& column = table_.columns[match_.ordinals[i]];
    const DataType wider = widened_type(column.type, FoundType::of(given_[match_.sources[i]].type));
    if (!column.inferred || wider == column.type) continue;
    context_->warn(absl::StrCat("column \"", column.name, "\" is widened from ", column.type.name(),
                                " to ", wider.name()));
    column.type = wider;
  }
}

std::span<const Vector> LoadReceiver::evaluate_defaults(size_t rows) {
  const MeterScope metered(meter_);
  return defaults_->evaluate(Batch{.size = rows});
}

void LoadReceiver::add(const Batch& rows) {
  Batch complete{std::vector<Vector>(table_.columns.size()), rows.size};
  for (size_t i = 0; i < casts_.size(); ++i) {
    complete.columns[match_.ordinals[i]] = casts_[i].apply(rows.columns[match_.sources[i]]);
  }
  const std::span<const Vector> defaults = evaluate_defaults(rows.size);
  for (size_t i = 0; i < defaulted_.size(); ++i) complete.columns[defaulted_[i]] = defaults[i];
  // The batch is sliced again, since a constant default is one value here but takes space in every
  // stored row.
  for_each_slice(complete, kLoadBatchRows, kLoadBatchBytes, [&](const Batch& slice) {
    check_cancelled_();
    append_->add(slice);
  });
}

void LoadReceiver::take(v1::LoadRequest& request) {
  if (complete_) throw Error(ErrorCode::InvalidArgument, "a message follows the last one");
  complete_ = request.last();
  if (append_ && request.arrow().empty()) return;
  IpcReader reader(std::move(*request.mutable_arrow()));
  if (!append_) start(request, reader.columns());
  if (!have_one_shape(reader.columns(), given_)) {
    throw Error(ErrorCode::InvalidArgument, "a message has other columns than the first");
  }
  try {
    while (const Batch* rows = reader.next()) {
      for_each_slice(*rows, kLoadBatchRows, kLoadBatchBytes,
                     [&](const Batch& slice) { add(slice); });
    }
  } catch (const BadValue& error) {
    throw Error(error.code(),
                absl::StrCat("row ", append_->rows() + error.row() + 1, ", ", error.what(),
                             error.remedy(widens_ ? "" : "set widen in the request")));
  }
}

// Returns the table as the catalog has it now, or null if this load is to create it. If another
// load has meanwhile created the table with the same columns, that table is used.
std::shared_ptr<const Table> LoadReceiver::current_table() const {
  std::shared_ptr<const Table> current = area_.store.snapshot().find(table_.name).table;
  const bool fits = current && have_same_ids(*current, table_) &&
                    (have_one_shape(current->columns, table_.columns) ||
                     have_one_shape(current->columns, stored_));
  if (table_.id == 0 ? !current || fits : fits && current->id == table_.id) {
    if (current) check_owned(*current);
    return current;
  }
  throw Error(ErrorCode::Aborted,
              absl::StrCat("another request has dropped, made, altered or widened \"",
                           display_name(table_.name), "\" during the load"));
}

void LoadReceiver::finish(v1::LoadResponse& response) {
  if (!complete_) {
    throw Error(ErrorCode::InvalidArgument, "no message was marked as the last; nothing is loaded");
  }
  const WriteLocks::Lock lock(area_.tables.write_locks, {relation_target(table_.name)},
                              check_cancelled_);
  response.set_catalog_version(append_->commit(current_table().get()));
  response.set_rows(append_->rows());
  response.mutable_warnings()->Add(context_->warnings.begin(), context_->warnings.end());
}

}  // namespace sextant::server
