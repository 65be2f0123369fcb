#include "statsstore/store/store.h"

#include <absl/cleanup/cleanup.h>
#include <absl/random/random.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "optimizer/catalog/definition.h"
#include "optimizer/types/error.h"
#include "statsstore/store/database.h"
#include "statsstore/store/format.h"
#include "statsstore/store/published.h"
#include "statsstore/store/survey.h"
#include "statsstore/store/witness.h"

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
  number_columns(table);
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

void Transaction::set_statistics(const Table& known,
                                 std::shared_ptr<const TableStatistics> statistics) {
  auto table = std::make_shared<Table>(*current(known));
  table->statistics = std::move(statistics);
  catalog_ = catalog_.with({.table = std::move(table)});
}

std::shared_ptr<const Table> Transaction::put_table(Table table) {
  validate(table);
  add_implied(table);
  database_.stage_put(table_key(table.id), encode(table));
  auto shared = std::make_shared<const Table>(std::move(table));
  catalog_ = catalog_.with({.table = shared});
  if (shared->kind == TableKind::Owned) owned_changes_[shared->id] = shared;
  for (const auto& file : shared->files) last_file_id_ = std::max(last_file_id_, file->id);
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
    if (relation.table->kind == TableKind::Owned) owned_changes_[id] = nullptr;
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

void Transaction::put_engine_catalog(EngineCatalog catalog) {
  const std::string bytes = encode(catalog);
  // Every import sends the engine catalog, which seldom changes, so an equal one is not rewritten.
  const EngineCatalog* known = catalog_.engine_catalog(catalog.dialect, catalog.database);
  if (known != nullptr && encode(*known) == bytes) return;
  database_.stage_put(absl::StrCat(kEngineCatalogPrefix, catalog.key()), bytes);
  catalog_ = catalog_.with_engine_catalog(std::move(catalog));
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
  std::optional<Database> database;
  std::optional<Witness> witness;
  std::mutex writing;
  StoreHeader header;
  std::atomic<bool> witness_failed = false;
  Published<Snapshot> published;
};

Store::Store(const std::filesystem::path& directory, const Restore& restore,
             const std::filesystem::path& witness)
    : state_(std::make_unique<State>()) {
  // The witness is created before the catalog. If a crash leaves the catalog half made, a witness
  // at version 0 proves that no write was lost.
  std::optional<Acknowledged> acknowledged = witness.empty() ? std::nullopt : read_witness(witness);
  if (!acknowledged) {
    acknowledged = {.store_id = absl::Uniform<uint64_t>(absl::BitGen())};
    if (!witness.empty()) Witness::start(made(witness), *acknowledged);
  }
  Database& database = state_->database.emplace(made(directory));
  const StoreHeader stored = read_header(database, directory);
  Snapshot catalog;
  database.scan(kTablePrefix, [&](std::string_view, std::string_view bytes) {
    Table table = decode_table(bytes);
    if (restore) restore(*this, table);
    catalog = catalog.with({.table = std::make_shared<const Table>(std::move(table))});
  });
  database.scan(kViewPrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with({.view = std::make_shared<const View>(decode_view(bytes))});
  });
  database.scan(kFunctionPrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with_function(decode_function(bytes));
  });
  database.scan(kEngineCatalogPrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with_engine_catalog(decode_engine_catalog(bytes));
  });
  database.scan(kProfilePrefix, [&](std::string_view, std::string_view bytes) {
    catalog = catalog.with_profile(decode_profile(bytes));
  });

  StoreHeader& header = state_->header = stored;
  if (stored.format < kStoreFormat) {
    header.format = kStoreFormat;
    header.store_id = acknowledged->store_id;
    header.digest = digest_of(database);
    header.last_file_id = greatest_file_id(catalog);
    database.stage_put(kHeaderKey, encode(header));
    database.commit();
  }
  catalog = catalog.at_version(header.catalog_version);
  if (!witness.empty()) state_->witness.emplace(witness, header.store_id, catalog);
  state_->published.store(std::make_shared<const Snapshot>(catalog));
}

Store::~Store() = default;

uint64_t Store::id() const {
  const std::scoped_lock lock(state_->writing);
  return state_->header.store_id;
}

Snapshot Store::snapshot() const { return *state_->published.load(); }

uint64_t Store::write(const std::function<void(Transaction&)>& change,
                      std::optional<uint64_t> expected_version) {
  const std::scoped_lock lock(state_->writing);
  Database& database = *state_->database;
  const absl::Cleanup discard = [&] { database.discard_staged(); };

  const Snapshot before = snapshot();
  if (expected_version && *expected_version != before.version()) {
    throw Error(ErrorCode::Aborted, absl::StrCat("the catalog is at version ", before.version(),
                                                 ", not ", *expected_version, "; read it again"));
  }
  Transaction transaction(database, before, state_->header.last_table_id);
  change(transaction);
  if (!database.has_staged()) return before.version();

  auto after =
      std::make_shared<const Snapshot>(transaction.catalog().at_version(before.version() + 1));
  state_->header.last_table_id = transaction.last_table_id_;
  StoreHeader header = state_->header;
  header.catalog_version = after->version();
  header.digest += database.staged_digest();
  header.last_file_id = std::max(header.last_file_id, transaction.last_file_id_);
  database.stage_put(kHeaderKey, encode(header));
  database.commit();
  state_->header = header;

  // The change is now durable, so it is published even if the witness cannot be written. The caller
  // then gets an error instead of an acknowledgement.
  const absl::Cleanup publish = [&] { state_->published.store(after); };
  if (state_->witness) {
    try {
      state_->witness->record(after->version(), transaction.owned_changes_);
    } catch (const Error& error) {
      state_->witness_failed = true;
      throw Error(error.code(), absl::StrCat("the change was made, but ", error.what()));
    }
    state_->witness_failed = false;
  }
  return after->version();
}

bool Store::is_writable() const {
  return !state_->database->last_commit_failed() && !state_->witness_failed;
}

Snapshot Store::checkpoint(const std::filesystem::path& directory) {
  std::unique_lock lock(state_->writing);
  state_->database->checkpoint(directory);
  Snapshot catalog = snapshot();
  lock.unlock();
  Database::unshare_files(directory);
  return catalog;
}

std::optional<std::string> Store::record(uint64_t table_id, std::string_view name) const {
  return state_->database->get(record_key(table_id, name));
}

}  // namespace sextant
