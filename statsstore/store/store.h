#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "optimizer/catalog/snapshot.h"

// Besides its declaration, a table has records: named byte strings that are opaque to the store,
// such as statistics and sketches. They are written with the table and removed with it.

namespace sextant {

class Database;

// One atomic change to the catalog. If an exception ends the transaction, none of it is kept.
class Transaction {
 public:
  // The catalog, including this transaction's changes so far.
  const Snapshot& catalog() const { return catalog_; }
  // The table as it is now. Throws Aborted if it has been dropped since `known` was read.
  std::shared_ptr<const Table> current(const Table& known) const;

  // Validates the table, completes its declaration with add_implied(), and assigns ids to the table
  // and its columns. Throws AlreadyExists if the name is taken.
  std::shared_ptr<const Table> create_table(Table table);
  // Applies `change` to a copy of the current table. `change` must keep the table's name, columns
  // and id. Statistics that it sets become visible but are not stored: the caller must store them
  // as records.
  std::shared_ptr<const Table> update_table(const Table& known,
                                            const std::function<void(Table&)>& change);
  // Makes new statistics visible without storing the table again. The caller stores them as
  // records.
  void set_statistics(const Table& known, std::shared_ptr<const TableStatistics> statistics);
  // Throws AlreadyExists if a table has the name, or if a view has it and `replace` is false.
  void put_view(View view, bool replace);
  // Throws Aborted if the relation has already been dropped.
  void drop(const Relation& relation);
  // Replaces the function of the same name, or removes it if `function` has no overloads.
  void set_function(DeclaredFunction function);
  // Replaces the engine catalog for the same dialect and database.
  void put_engine_catalog(EngineCatalog catalog);
  // Replaces the profile of the same name.
  void put_profile(EngineProfile profile);
  void drop_profile(std::string_view name);

  // Store::record() sees these changes only after the transaction has committed.
  void put_record(uint64_t table_id, std::string_view name, std::string_view bytes);
  void delete_record(uint64_t table_id, std::string_view name);
  // Deletes the records whose names begin with `prefix`. It misses any that this transaction added.
  void delete_records(uint64_t table_id, std::string_view prefix);

 private:
  friend class Store;

  Transaction(Database& database, Snapshot catalog, uint64_t last_table_id)
      : database_(database), catalog_(std::move(catalog)), last_table_id_(last_table_id) {}

  std::shared_ptr<const Table> put_table(Table table);

  Database& database_;
  Snapshot catalog_;
  uint64_t last_table_id_;
  uint64_t last_file_id_ = 0;
  std::map<uint64_t, std::shared_ptr<const Table>> owned_changes_;  // by id; null if dropped
};

// The durable catalog. It is thread-safe: writes run one at a time, and readers of snapshots never
// wait for the disk.
class Store {
 public:
  // Called for each stored table as the store opens, to set its statistics from its records.
  using Restore = std::function<void(const Store& store, Table& table)>;

  // Opens the store, creating the directory if it is missing. Throws FailedPrecondition if another
  // process has the store open or its format is newer, and DataLoss if it cannot be read. If the
  // folder `witness` is given, the store keeps a witness there (witness.h). Opening does not check
  // for lost writes; survey_catalog() does that.
  explicit Store(const std::filesystem::path& directory, const Restore& restore = {},
                 const std::filesystem::path& witness = {});
  ~Store();

  // A random id that this store shares only with its copies.
  uint64_t id() const;
  Snapshot snapshot() const;

  // Runs `change` while other writes wait, syncs the result to disk, and then publishes it as the
  // next catalog version, which is returned. If nothing was changed, the version stays the same.
  // Throws Aborted if the catalog is not at `expected_version`.
  uint64_t write(const std::function<void(Transaction&)>& change,
                 std::optional<uint64_t> expected_version = {});

  // False after a write has failed on the disk, until a later one succeeds.
  bool is_writable() const;

  // Copies the store to a new folder, and returns the snapshot that the copy holds. Writes wait
  // while the checkpoint is taken.
  Snapshot checkpoint(const std::filesystem::path& directory);

  std::optional<std::string> record(uint64_t table_id, std::string_view name) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant
