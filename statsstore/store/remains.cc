#include "statsstore/store/remains.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <rocksdb/db.h>
#include <rocksdb/options.h>
#include <rocksdb/sst_file_reader.h>

#include <memory>
#include <string>

#include "statsstore/store/disk_file.h"
#include "statsstore/store/log_file.h"

namespace sextant {
namespace {

namespace fs = std::filesystem;

// Repairs the database and visits its entries. The repair uses every SST file and log that it
// finds, and skips the damaged parts of a log. A damaged block in an SST file still stops a scan,
// so this scans towards it from both ends. Returns whether it read everything.
bool read_rebuilt(const fs::path& directory, const Database::Visitor& visit) {
  const rocksdb::Options options;
  std::unique_ptr<rocksdb::DB> database;
  rocksdb::Status status = rocksdb::RepairDB(directory, options);
  if (status.ok()) status = rocksdb::DB::OpenForReadOnly(options, directory, &database);
  if (status.IsIOError()) {
    throw Error(ErrorCode::Unavailable,
                absl::StrCat("cannot rebuild the catalog: ", status.ToString()));
  }
  if (!status.ok()) return false;

  std::unique_ptr<rocksdb::Iterator> entry(database->NewIterator({}));
  const auto take = [&] { visit(entry->key().ToStringView(), entry->value().ToStringView()); };
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) take();
  if (entry->status().ok()) return true;
  entry.reset(database->NewIterator({}));
  for (entry->SeekToLast(); entry->Valid(); entry->Prev()) take();
  return false;
}

bool is_sound_sorted_file(const fs::path& path) {
  rocksdb::SstFileReader reader{rocksdb::Options()};
  return reader.Open(path).ok() && reader.VerifyChecksum().ok();
}

}  // namespace

void read_remains(const fs::path& directory, const fs::path& scratch,
                  const Database::Visitor& visit) {
  if (!fs::is_directory(directory)) return;
  absl::flat_hash_set<std::string> seen;
  const auto visit_once = [&](std::string_view key, std::string_view value) {
    if (seen.emplace(key).second) visit(key, value);
  };
  // A damaged block also hides the entries that other files hold in the same range of keys. A
  // second pass, without the damaged files, finds those.
  for (const bool takes_damaged : {true, false}) {
    fs::create_directory(scratch);
    for (const fs::directory_entry& file : fs::directory_iterator(directory)) {
      const fs::path extension = file.path().extension();
      const fs::path copy = scratch / file.path().filename();
      if (extension == ".log") {
        DiskFile(copy).replace_with(with_damage_bridged(DiskFile::read(file)));
      } else if (extension == ".sst" && (takes_damaged || is_sound_sorted_file(file))) {
        fs::copy_file(file, copy);
      }
    }
    const bool has_read_all = read_rebuilt(scratch, visit_once);
    fs::remove_all(scratch);
    if (has_read_all) return;
  }
}

}  // namespace sextant
