#include "statsstore/store/salvage.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/random/random.h>

#include <algorithm>
#include <utility>

#include "optimizer/types/error.h"
#include "statsstore/store/database.h"
#include "statsstore/store/format.h"
#include "statsstore/store/remains.h"
#include "statsstore/store/survey.h"
#include "statsstore/store/witness.h"

namespace sextant {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSalvageBatchBytes = size_t{16} << 20U;

bool is_sound_catalog(const fs::path& directory, const fs::path& witness) {
  try {
    survey_catalog(directory, witness);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::DataLoss) throw;
    return false;
  }
}

void copy_entries(const fs::path& from, bool is_sound, const fs::path& scratch, Database& to) {
  size_t bytes = 0;
  const auto copy = [&](std::string_view key, std::string_view value) {
    to.stage_put(key, value);
    bytes += value.size();
    if (bytes < kSalvageBatchBytes) return;
    to.commit();
    bytes = 0;
  };
  if (is_sound && fs::exists(from / "CURRENT")) {
    Database(from, Database::Access::Read).scan("", copy);
  } else {
    read_remains(from, scratch, copy);
  }
  to.commit();
}

// If a DROP was lost, two relations may have the same name. The newest table keeps the name, and
// the older table or the view is removed.
void remove_namesakes(Database& database, StoreHeader& header) {
  absl::flat_hash_map<std::string, uint64_t> ids_by_name;
  database.scan(kTablePrefix, [&](std::string_view, std::string_view bytes) {
    const Table table = decode_table(bytes);
    header.last_table_id = std::max(header.last_table_id, table.id);
    for (const auto& file : table.files) {
      header.last_file_id = std::max(header.last_file_id, file->id);
    }
    const std::string name = view_key(table.name);
    database.stage_delete(name);
    if (const uint64_t earlier = std::exchange(ids_by_name[name], table.id); earlier != 0) {
      database.stage_delete(table_key(earlier));
    }
  });
  database.commit();
}

// Removes the records of tables that were lost. Otherwise a new table that got the same id would
// inherit them.
void remove_ownerless_records(Database& database) {
  absl::flat_hash_set<std::string> prefixes;
  database.scan(kTablePrefix, [&](std::string_view, std::string_view bytes) {
    prefixes.insert(record_key(decode_table(bytes).id, ""));
  });
  const size_t prefix_size = record_key(0, "").size();
  database.scan(kRecordPrefix, [&](std::string_view key, std::string_view) {
    if (!prefixes.contains(key.substr(0, prefix_size))) database.stage_delete(key);
  });
  database.commit();
}

}  // namespace

Salvage salvage_catalog(const fs::path& from, const fs::path& witness, const fs::path& to) {
  const bool is_sound = is_sound_catalog(from, witness);
  Database database(to);
  copy_entries(from, is_sound, to / "scratch", database);
  StoreHeader header = read_header(database, from);

  const std::optional<Acknowledged> acknowledged = read_witness(witness);
  const bool is_ours =
      !acknowledged || header.format == 1 || header.store_id == acknowledged->store_id;
  const Salvage salvage{
      .version = header.catalog_version,
      .acknowledged = acknowledged.transform([](Acknowledged last) { return last.version; }),
      .is_exact =
          is_sound || (is_ours && header.format > 1 && header.digest == digest_of(database))};

  remove_namesakes(database, header);
  remove_ownerless_records(database);
  header.format = kStoreFormat;
  header.catalog_version = std::max(header.catalog_version, salvage.acknowledged.value_or(0));
  header.store_id = absl::Uniform<uint64_t>(absl::BitGen());
  header.digest = digest_of(database);
  database.stage_put(kHeaderKey, encode(header));
  database.commit();
  return salvage;
}

}  // namespace sextant
