#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "optimizer/types/error.h"

namespace sextant {

// What one entry adds to a database's digest, which is the sum over its entries.
uint64_t entry_digest(std::string_view key, std::string_view value);

// The error to throw when another process has the data directory open.
Error in_use_error(const std::filesystem::path& data_dir);

// A thin wrapper over RocksDB that throws on failure. Any thread may read, but only one at a time
// may stage changes and commit them.
//
// Opening recovers up to the last intact write in the log, without asking whether what follows was
// an unfinished write or lost data. Opening for writing discards the rest for good, so call
// survey_catalog() first.
class Database {
 public:
  using Visitor = std::function<void(std::string_view key, std::string_view value)>;
  // A database that is only read is left exactly as it was found.
  enum class Access : uint8_t { Write, Read };

  // `subject` is what error messages call the database.
  explicit Database(const std::filesystem::path& directory, Access access = Access::Write,
                    std::string_view subject = "the catalog");
  ~Database();

  // get() and scan() see only committed changes, not staged ones.
  std::optional<std::string> get(std::string_view key) const;
  void scan(std::string_view prefix, const Visitor& visit) const;

  void stage_put(std::string_view key, std::string_view value);
  void stage_delete(std::string_view key);
  bool has_staged() const;
  // What the staged changes add to the digest, modulo 2^64.
  uint64_t staged_digest() const;
  void discard_staged();
  // Writes the staged changes atomically, and syncs them to disk before it returns.
  void commit();
  // Writes the staged changes atomically. They survive a crash of the process, but a loss of power
  // may undo them.
  void commit_without_sync();
  bool last_commit_failed() const;

  // Copies the committed state to a new folder, which can be opened as a database.
  void checkpoint(const std::filesystem::path& directory) const;
  // A checkpoint shares files with the database by hard links, so damage to one would damage both.
  // This replaces the links with copies.
  static void unshare_files(const std::filesystem::path& directory);

 private:
  struct Handles;

  void write_staged(bool sync);

  std::unique_ptr<Handles> handles_;
};

}  // namespace sextant
