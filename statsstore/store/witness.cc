#include "statsstore/store/witness.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "optimizer/types/error.h"
#include "statsstore/store/format.h"

namespace sextant {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kVersionFile = "version";
constexpr std::string_view kCopyExtension = ".table";

// Even and odd versions are written to separate pages, so a torn write leaves the previous version
// intact.
constexpr size_t kSlotBytes = 4096;
constexpr size_t kSlots = 2;

template <typename Plain>
std::string bytes_of(const Plain& value) {
  std::string bytes(sizeof(value), '\0');
  std::memcpy(bytes.data(), &value, sizeof(value));
  return bytes;
}

std::string seal_of(std::string_view bytes) {
  return bytes_of(XXH3_64bits(bytes.data(), bytes.size()));
}

std::string sealed(const std::string& bytes) { return seal_of(bytes) + bytes; }

std::optional<std::string_view> unsealed(std::string_view bytes) {
  if (bytes.size() < sizeof(uint64_t)) return std::nullopt;
  const std::string_view content = bytes.substr(sizeof(uint64_t));
  return bytes.starts_with(seal_of(content)) ? std::optional(content) : std::nullopt;
}

std::vector<Acknowledged> read_sound_slots(const fs::path& folder) {
  const std::string bytes = DiskFile::read(folder / kVersionFile);
  std::vector<Acknowledged> slots;
  for (size_t at = 0; at < std::min(bytes.size(), kSlots * kSlotBytes); at += kSlotBytes) {
    const auto content =
        unsealed(std::string_view(bytes).substr(at, sizeof(uint64_t) + sizeof(Acknowledged)));
    if (!content || content->size() != sizeof(Acknowledged)) continue;
    std::memcpy(static_cast<void*>(&slots.emplace_back()), content->data(), content->size());
  }
  return slots;
}

fs::path copy_path(const fs::path& folder, uint64_t table_id) {
  return folder / absl::StrCat(table_id, kCopyExtension);
}

std::optional<store::v1::TableCopy> read_copy(const fs::path& path) {
  const std::string bytes = DiskFile::read(path);
  const std::optional<std::string_view> content = unsealed(bytes);
  store::v1::TableCopy copy;
  if (!content || !copy.ParseFromString(*content)) return std::nullopt;
  return copy;
}

// A copy is needed only for a repair, so failing to write one does not fail the transaction. The
// next start writes it again.
bool try_to_write_copy(const fs::path& folder, uint64_t version, const Table& table) {
  store::v1::TableCopy copy;
  copy.set_catalog_version(version);
  write_stored_table(table, *copy.mutable_table());
  try {
    DiskFile(copy_path(folder, table.id)).replace_with(sealed(copy.SerializeAsString()));
    return true;
  } catch (const Error&) {
    return false;
  }
}

void remove_copy(const fs::path& path) {
  std::error_code ignored;
  fs::remove(path, ignored);
}

}  // namespace

std::optional<Acknowledged> read_witness(const fs::path& folder) {
  const std::vector<Acknowledged> slots = read_sound_slots(folder);
  if (slots.empty()) return std::nullopt;
  return std::ranges::max(slots, {}, &Acknowledged::version);
}

std::vector<TableCopy> read_table_copies(const fs::path& folder) {
  std::vector<TableCopy> copies;
  if (!fs::is_directory(folder)) return copies;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() != kCopyExtension) continue;
    if (const auto copy = read_copy(entry)) {
      copies.push_back({copy->catalog_version(), read_stored_table(copy->table())});
    }
  }
  std::ranges::sort(copies, {}, &TableCopy::version);
  return copies;
}

Witness::Witness(fs::path folder, uint64_t store_id, const Snapshot& catalog)
    : folder_(std::move(folder)), store_id_(store_id) {
  fs::create_directories(folder_);
  const Acknowledged current{store_id, catalog.version()};
  if (read_witness(folder_) != current || read_sound_slots(folder_).size() != kSlots) {
    start(folder_, current);
  }
  version_file_.emplace(folder_ / kVersionFile);
  renew_copies(catalog);
}

void Witness::start(const fs::path& folder, Acknowledged acknowledged) {
  std::string slot = sealed(bytes_of(acknowledged));
  slot.resize(kSlotBytes);
  const fs::path draft = folder / absl::StrCat(kVersionFile, ".new");
  const DiskFile file(draft);
  file.replace_with(slot + slot);
  file.sync();
  fs::rename(draft, folder / kVersionFile);
  DiskFile::sync(folder);
  DiskFile::sync(folder / "..");
}

void Witness::renew_copies(const Snapshot& catalog) const {
  absl::flat_hash_set<std::string> wanted;
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table || relation.table->kind != TableKind::Owned) return;
    const fs::path path = copy_path(folder_, relation.table->id);
    const std::optional<store::v1::TableCopy> copy = read_copy(path);
    if ((copy && copy->table().SerializeAsString() == encode(*relation.table)) ||
        try_to_write_copy(folder_, catalog.version(), *relation.table)) {
      wanted.insert(path.filename().string());
    }
  });
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path name = entry.path().filename();
    if (name.extension() == kCopyExtension && !wanted.contains(name.string())) remove_copy(entry);
  }
}

void Witness::record(uint64_t version,
                     const std::map<uint64_t, std::shared_ptr<const Table>>& tables) {
  for (const auto& [id, table] : tables) {
    if (!table || !try_to_write_copy(folder_, version, *table)) remove_copy(copy_path(folder_, id));
  }
  version_file_->write_at(version % kSlots * kSlotBytes,
                          sealed(bytes_of(Acknowledged{store_id_, version})));
  version_file_->sync();
}

}  // namespace sextant
