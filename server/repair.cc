#include "server/repair.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "exec/storage/tables/file_contents.h"
#include "exec/storage/tables/table_write.h"
#include "optimizer/catalog/definition.h"
#include "server/data_directory.h"
#include "server/request.h"
#include "statsstore/ledger/ledger.h"
#include "statsstore/sketch/table_sketch.h"
#include "statsstore/store/salvage.h"
#include "statsstore/store/store.h"
#include "statsstore/store/survey.h"
#include "statsstore/store/witness.h"

// A repair builds a new catalog beside the old one, from three sources in turn: what can be read of
// the old catalog, the witness's copies of owned tables, and the data files themselves.

namespace sextant::server {
namespace {

namespace fs = std::filesystem;

// Runs `work`, and returns the message of the DataLoss error that it throws, if any. Other errors
// propagate, since a repair cannot fix them.
std::optional<std::string> damage_found_by(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::DataLoss) throw;
    return error.what();
  }
}

std::vector<std::shared_ptr<const Table>> tables_of(const Snapshot& catalog) {
  std::vector<std::shared_ptr<const Table>> tables;
  catalog.for_each([&](const Relation& relation) {
    if (relation.table) tables.push_back(relation.table);
  });
  return tables;
}

std::string table_in_report(const Table& table) {
  return absl::StrCat("table \"", display_name(table.name), "\"");
}

std::string rows_in_report(uint64_t rows) {
  return absl::StrCat(rows, rows == 1 ? " row" : " rows");
}

// Whether the data file of `next` probably belongs to the same table as those of `table`. The
// columns must match, and the last file of `table` must be at least half full, since only a large
// write fills one file and goes on in the next.
bool is_continued_by(const Table& table, const Table& next) {
  return table.files.back()->rows >= kMaxDataFileRows / 2 &&
         std::ranges::equal(table.columns, next.columns, [](const Column& a, const Column& b) {
           return a.name == b.name && a.type == b.type;
         });
}

class Repair {
 public:
  explicit Repair(const fs::path& data_dir)
      : data_dir_(data_dir),
        old_(data_dir),
        draft_(data_dir / "repair.partial"),
        new_(draft_),
        files_(old_.tables) {}

  std::vector<std::string> run() {
    // Restore the catalog if an earlier repair was interrupted while it swapped the catalogs.
    if (!fs::exists(old_.catalog) && fs::exists(new_.catalog))
      fs::rename(new_.catalog, old_.catalog);
    const std::optional<std::string> damage = damage_found_by([&] { prove_current(old_); });
    if (damage) note("Found: ", *damage);
    fs::remove_all(draft_);
    fs::create_directory(draft_);
    const Salvage salvage = salvage_catalog(old_.catalog, old_.witness, new_.catalog);
    open_store();
    if (damage) {
      note_lost_writes(salvage);
      take_table_copies(salvage);
    }
    leave_out_damaged_files();
    adopt_unlisted_files(/*are_strays=*/!damage);
    store_.reset();
    if (report_.empty()) {
      fs::remove_all(draft_);
      return {"Nothing is damaged, and nothing was changed"};
    }
    replace_catalog();
    return std::move(report_);
  }

 private:
  void note(const auto&... words) { report_.push_back(absl::StrCat(words...)); }

  void open_store() {
    std::vector<uint64_t> unreadable;
    const auto restore = [&](const Store& store, Table& table) {
      const auto check_and_restore = [&] {
        check_statistics(store, table);
        restore_statistics(store, table);
      };
      if (!damage_found_by(check_and_restore)) return;
      unreadable.push_back(table.id);
      note("Lost: the statistics of ", table_in_report(table), "; push or ANALYZE it again");
    };
    store_.emplace(new_.catalog, restore, new_.witness);
    store_->write([&](Transaction& transaction) {
      for (const uint64_t id : unreadable) transaction.delete_records(id, "");
    });
  }

  void note_lost_writes(const Salvage& salvage) {
    constexpr std::string_view kKinds =
        ". Declare and push again any foreign tables, views, functions, profiles and statistics "
        "that are missing or out of date";
    if (!salvage.is_exact && salvage.version > 0) {
      note("Lost: perhaps some writes to the catalog, since not all of it could be checked",
           kKinds);
    } else if (!salvage.acknowledged) {
      note("Lost: any writes to the catalog after version ", salvage.version, kKinds);
    } else if (salvage.version < *salvage.acknowledged) {
      note("Lost: the writes to the catalog after version ", salvage.version, ", up to version ",
           *salvage.acknowledged, kKinds);
    } else {
      note("Recovered: the catalog, up to version ", salvage.version);
    }
  }

  // Returns the file's damage, if any. The result is cached, so that each file is read only once.
  const std::optional<std::string>& damage_of(const DataFile& file, const Table& table) {
    const auto [known, is_new] = damage_by_file_.try_emplace({file.id, file.checksum.value_or(0)});
    if (is_new) known->second = damage_found_by([&] { files_.verify(file, table); });
    return known->second;
  }

  size_t count_damaged_files(const Table& table) {
    return std::ranges::count_if(
        table.files, [&](const FilePtr& file) { return damage_of(*file, table).has_value(); });
  }

  void take_table_copies(const Salvage& salvage) {
    for (TableCopy& copy : read_table_copies(old_.witness)) {
      if (salvage.is_exact && copy.version <= salvage.version) continue;
      const Relation holder = store_->snapshot().find(copy.table.name);
      if (holder.table && holder.table->id == copy.table.id &&
          (encode(*holder.table) == encode(copy.table) ||
           (copy.version <= salvage.version &&
            count_damaged_files(copy.table) > count_damaged_files(*holder.table)))) {
        continue;
      }
      drop_damaged_files(copy.table);
      note("Recovered: ", table_in_report(copy.table), ", with ",
           rows_in_report(count_rows(copy.table.files)));
      put_table(copy.table);
    }
  }

  // Removes the damaged files from `table`, and returns whether there were any. The remaining rows
  // still satisfy the table's keys and order.
  bool drop_damaged_files(Table& table) {
    const auto is_lost = [&](const FilePtr& file) {
      const std::optional<std::string>& damage = damage_of(*file, table);
      if (damage) {
        note("Lost: ", rows_in_report(file->rows), " of ", table_in_report(table), ": ", *damage);
      }
      return damage.has_value();
    };
    return std::erase_if(table.files, is_lost) > 0;
  }

  void leave_out_damaged_files() {
    for (const auto& stored : tables_of(store_->snapshot())) {
      Table table = *stored;
      for (const FilePtr& file : table.files) once_listed_.insert(file->id);
      if (drop_damaged_files(table)) put_table(table);
    }
  }

  // Puts the rows of data files that no table lists into new tables. Nothing shows which table the
  // rows belonged to, or that they had not been deleted from it.
  void adopt_unlisted_files(bool are_strays) {
    std::vector<Table> tables;
    for (const FoundFile& found : unlisted_files(old_.tables, store_->snapshot())) {
      if (are_strays && !once_listed_.contains(found.id)) continue;
      std::optional<Table> table = table_of_file(found);
      if (!table) {
        unreadable_.push_back(found);
      } else if (!tables.empty() && is_continued_by(tables.back(), *table)) {
        tables.back().files.push_back(table->files.front());
      } else {
        tables.push_back(std::move(*table));
      }
    }
    for (Table& table : tables) {
      while (store_->snapshot().find(table.name)) table.name.name += '_';
      const auto add_name = [](std::string* out, const Column& column) {
        out->append(column.name);
      };
      note("Recovered: ", rows_in_report(count_rows(table.files)),
           " that no table lists, as the new ", table_in_report(table), " (",
           absl::StrJoin(table.columns, ", ", add_name), "); check them before use");
      put_table(table);
    }
  }

  static std::optional<Table> table_of_file(const FoundFile& found) {
    try {
      FileShape shape = shape_of(found.path);
      DataFile file{.id = found.id, .rows = shape.rows, .bytes = fs::file_size(found.path)};
      // The store gives a new table's columns these same ids.
      for (uint32_t id = 0; Column& column : shape.columns) column.id = ++id;
      check_contents(found.path, file, shape.columns);
      file.checksum = checksum_of(found.path);
      Table table{.name = {std::string(kDefaultCatalog), std::string(kDefaultSchema),
                           absl::StrCat("recovered_", found.id)},
                  .kind = TableKind::Owned,
                  .columns = std::move(shape.columns),
                  .files = {std::make_shared<const DataFile>(file)}};
      validate(table);
      encode(table);  // refuses names that are not UTF-8
      return table;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::ResourceExhausted) throw;
      return std::nullopt;
    }
  }

  // Stores the table in place of any relation of the same name, with statistics newly collected
  // from its rows.
  void put_table(Table table) {
    table.statistics = nullptr;
    TableSketch sketch(table);
    double bytes = 0;
    for (const FilePtr& file : table.files) {
      sketch.add(FileRows(files_, *file, table).rows());
      bytes += static_cast<double>(file->bytes);
    }
    TableStatistics statistics = sketch.summary();
    statistics.observed_at = current_micros();
    statistics.source = "repair";
    statistics.bytes = bytes;
    store_->write([&](Transaction& transaction) {
      if (const Relation holder = transaction.catalog().find(table.name)) transaction.drop(holder);
      put_statistics(*store_, transaction, *transaction.create_table(table), std::move(statistics));
    });
  }

  // After each step the directory is either sound or one that a server refuses to open, so an
  // interrupted repair can be run again.
  void replace_catalog() {
    for (const FoundFile& file : unreadable_) {
      const fs::path aside = old_.tables / data_file_name(file.id, FileState::Damaged);
      fs::rename(file.path, aside);
      note("Kept: the unreadable data file ", aside.string());
    }
    if (!unreadable_.empty()) sync_to_disk(old_.tables);
    fs::path kept;
    for (int number = 1; kept.empty() || !fs::create_directory(kept); ++number) {
      kept = data_dir_ / absl::StrCat("before-repair-", number);
    }
    for (const auto& [old_folder, new_folder] :
         {std::pair(old_.catalog, new_.catalog), std::pair(old_.witness, new_.witness)}) {
      if (fs::exists(fs::symlink_status(old_folder)))
        fs::rename(old_folder, kept / old_folder.filename());
      fs::rename(new_folder, old_folder);
    }
    fs::remove(draft_);
    sync_to_disk(kept);
    sync_to_disk(data_dir_);
    note("Kept: the old catalog, in ", kept.string());
  }

  fs::path data_dir_;
  DataFolders old_;
  fs::path draft_;
  DataFolders new_;
  DataFiles files_;
  std::optional<Store> store_;
  // The results of damage_of(), keyed by file id and checksum.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, std::optional<std::string>> damage_by_file_;
  absl::flat_hash_set<uint64_t> once_listed_;
  std::vector<FoundFile> unreadable_;
  std::vector<std::string> report_;
};

}  // namespace

std::vector<std::string> repair(const fs::path& data_dir) {
  const DataFolders folders(data_dir);
  if (!fs::exists(folders.catalog) && !fs::exists(folders.witness) && !fs::exists(folders.tables)) {
    throw Error(ErrorCode::NotFound, "there is no data directory " + data_dir.string());
  }
  const DirectoryLock lock(data_dir);
  return Repair(data_dir).run();
}

}  // namespace sextant::server
