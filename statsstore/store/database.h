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

// For one who finds the data directory open elsewhere.
Error in_use_error(const std::filesystem::path& data_dir);

// The little of RocksDB that the store uses, with failures as errors. Any thread may read; one at a
// time stages changes and commits them.
//
// It opens as of the last sound write in its log, and does not ask whether the writes after that
// were torn or lost. Opening to write forgets them for good, so survey_catalog() comes first.
class Database {
 public:
  using Visitor = std::function<void(std::string_view key, std::string_view value)>;
  // A database that is only read is left exactly as it was found.
  enum class Access : uint8_t { Write, Read };

  // `subject` names it in errors.
  explicit Database(const std::filesystem::path& directory, Access access = Access::Write,
                    std::string_view subject = "the catalog");
  ~Database();

  // Both read what has been committed.
  std::optional<std::string> get(std::string_view key) const;
  void scan(std::string_view prefix, const Visitor& visit) const;

  void stage_put(std::string_view key, std::string_view value);
  void stage_delete(std::string_view key);
  bool has_staged() const;
  // What the staged changes add to the digest, modulo 2^64.
  uint64_t staged_digest() const;
  void discard_staged();
  // All or nothing, and on the disk when it returns.
  void commit();
  // All or nothing. It outlives the process, but a loss of power may undo it.
  void commit_without_sync();
  bool last_commit_failed() const;

  // Makes a new folder that opens as what has been committed.
  void checkpoint(const std::filesystem::path& directory) const;
  // A checkpoint links to the files that it can, so damage to one would be damage to both. This
  // replaces the links by copies.
  static void unshare_files(const std::filesystem::path& directory);

 private:
  struct Handles;

  void write_staged(bool sync);

  std::unique_ptr<Handles> handles_;
};

}  // namespace sextant
