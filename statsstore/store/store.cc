#include "statsstore/store/store.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include <mutex>

#include "optimizer/catalog/definition.h"
#include "optimizer/types/error.h"
#include "statsstore/store/database.h"
#include "statsstore/store/format.h"
#include "statsstore/store/published.h"

namespace sextant {
namespace {

[[noreturn]] void throw_dropped(const QualifiedName& name) {
  throw Error(ErrorCode::Aborted,
              absl::StrCat("\"", display_name(name), "\" was dropped by another request"));
}

[[noreturn]] void throw_taken(const Relation& holder) {
  throw Error(ErrorCode::AlreadyExists,
              absl::StrCat(holder.table ? "table" : "view", " \"", display_name(holder.name()),
                           "\" already exists"));
}

const std::filesystem::path& made(const std::filesystem::path& directory) {
  std::error_code failure;
  std::filesystem::create_directories(directory, failure);
  if (failure) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("cannot make ", directory.string(), ": ", failure.message()));
  }
  return directory;
}

}  // namespace

std::shared_ptr<const Table> Transaction::current(const Table& known) const {
  std::shared_ptr<const Table> table = catalog_.find(known.name).table;
  if (!table || table->id != known.id) throw_dropped(known.name);
  return table;
}

std::shared_ptr<const Table> Transaction::create_table(Table table) {
  if (const Relation holder = catalog_.find(table.name)) throw_taken(holder);
  table.id = ++last_table_id_;
  for (uint32_t id = 0; Column& column : table.columns) column.id = ++id;
  return put_table(std::move(table));
}

std::shared_ptr<const Table> Transaction::update_table(const Table& known,
                                                       const std::function<void(Table&)>& change) {
  Table table = *current(known);
  change(table);
  if (table.id != known.id || table.name != known.name) {
    throw Error(ErrorCode::Internal, "an update changed a table's identity");
  }
  return put_table(std::move(table));
}

std::shared_ptr<const Table> Transaction::put_table(Table table) {
  validate(table);
  add_implied(table);
  database_.stage_put(table_key(table.id), encode(table));
  auto shared = std::make_shared<const Table>(std::move(table));
  catalog_ = catalog_.with({.table = shared});
  return shared;
}

void Transaction::put_view(View view, bool replace) {
  validate(view.name);
  const Relation holder = catalog_.find(view.name);
  if (holder.table || (holder.view && !replace)) throw_taken(holder);
  database_.stage_put(view_key(view.name), encode(view));
  catalog_ = catalog_.with({.view = std::make_shared<const View>(std::move(view))});
}

void Transaction::drop(const Relation& relation) {
  if (relation.table) {
    const uint64_t id = current(*relation.table)->id;
    database_.stage_delete(table_key(id));
    delete_records(id, "");
  } else {
    if (!catalog_.find(relation.name()).view) throw_dropped(relation.name());
    database_.stage_delete(view_key(relation.name()));
  }
  catalog_ = catalog_.without(relation.name());
}

void Transaction::set_function(DeclaredFunction function) {
  const std::string key = absl::StrCat(kFunctionPrefix, function.name);
  if (function.overloads.empty()) {
    database_.stage_delete(key);
  } else {
    database_.stage_put(key, encode(function));
  }
  catalog_ = catalog_.with_function(std::move(function));
}

void Transaction::put_profile(EngineProfile profile) {
  database_.stage_put(absl::StrCat(kProfilePrefix, profile.name), encode(profile));
  catalog_ = catalog_.with_profile(std::move(profile));
}

void Transaction::drop_profile(std::string_view name) {
  database_.stage_delete(absl::StrCat(kProfilePrefix, name));
  catalog_ = catalog_.without_profile(name);
}

void Transaction::put_record(uint64_t table_id, std::string_view name, std::string_view bytes) {
  database_.stage_put(record_key(table_id, name), bytes);
}

void Transaction::delete_record(uint64_t table_id, std::string_view name) {
  database_.stage_delete(record_key(table_id, name));
}

void Transaction::delete_records(uint64_t table_id, std::string_view prefix) {
  database_.scan(record_key(table_id, prefix),
                 [&](std::string_view key, std::string_view) { database_.stage_delete(key); });
}

struct Store::State {
  explicit State(const std::filesystem::path& directory) : database(made(directory)) {}

  Database database;
  std::mutex writing;
  uint64_t last_table_id = 0;
  Published<Snapshot> published;
};

Store::Store(const std::filesystem::path& directory, const Restore& restore)
    : state_(std::make_unique<State>(directory)) {
  const std::optional<std::string> stored_header = state_->database.get(kHeaderKey);
  const StoreHeader header = stored_header ? decode_header(*stored_header) : StoreHeader{};
  if (header.format > kStoreFormat) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat(directory.string(), " has format ", header.format,
                             " and this build reads up to ", kStoreFormat, "; use a newer one"));
  }
  Snapshot catalog;
  state_->database.scan(kTablePrefix, [&](std::string_view, std::string_view bytes) {
    Table table = decode_table(bytes);
    if (restore) restore(*this, table);
    catalog = catalog.with({.table = std::make_shared<const Table>(std::move(table))});
  });
  state_->database.scan(kViewPrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with({.view = std::make_shared<const View>(decode_view(bytes))});
  });
  state_->database.scan(kFunctionPrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with_function(decode_function(bytes));
  });
  state_->database.scan(kProfilePrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with_profile(decode_profile(bytes));
  });
  state_->last_table_id = header.last_table_id;
  state_->published.store(
      std::make_shared<const Snapshot>(catalog.at_version(header.catalog_version)));
}

Store::~Store() = default;

Snapshot Store::snapshot() const { return *state_->published.load(); }

uint64_t Store::write(const std::function<void(Transaction&)>& change,
                      std::optional<uint64_t> expected_version) {
  const std::scoped_lock lock(state_->writing);
  Database& database = state_->database;
  const absl::Cleanup discard = [&] { database.discard_staged(); };

  const Snapshot before = snapshot();
  if (expected_version && *expected_version != before.version()) {
    throw Error(ErrorCode::Aborted, absl::StrCat("the catalog is at version ", before.version(),
                                                 ", not ", *expected_version, "; read it again"));
  }
  Transaction transaction(database, before, state_->last_table_id);
  change(transaction);
  if (!database.has_staged()) return before.version();

  auto after =
      std::make_shared<const Snapshot>(transaction.catalog().at_version(before.version() + 1));
  state_->last_table_id = transaction.last_table_id_;
  database.stage_put(kHeaderKey, encode(StoreHeader{.catalog_version = after->version(),
                                                    .last_table_id = state_->last_table_id}));
  database.commit();
  state_->published.store(after);
  return after->version();
}

bool Store::is_writable() const { return !state_->database.last_commit_failed(); }

Snapshot Store::checkpoint(const std::filesystem::path& directory) {
  const std::scoped_lock lock(state_->writing);
  state_->database.checkpoint(directory);
  return snapshot();
}

std::optional<std::string> Store::record(uint64_t table_id, std::string_view name) const {
  return state_->database.get(record_key(table_id, name));
}

}  // namespace sextant
