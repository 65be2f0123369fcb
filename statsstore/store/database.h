#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sextant {

// The little of RocksDB that the store uses, with failures as errors. Any thread may read; one at a
// time stages changes and commits them.
class Database {
 public:
  using Visitor = std::function<void(std::string_view key, std::string_view value)>;

  explicit Database(const std::filesystem::path& directory);
  ~Database();

  // Both read what has been committed.
  std::optional<std::string> get(std::string_view key) const;
  void scan(std::string_view prefix, const Visitor& visit) const;

  void stage_put(std::string_view key, std::string_view value);
  void stage_delete(std::string_view key);
  bool has_staged() const;
  void discard_staged();
  // All or nothing, and on the disk when it returns.
  void commit();
  bool last_commit_failed() const;

  // Makes a new folder that opens as what has been committed.
  void checkpoint(const std::filesystem::path& directory) const;

 private:
  struct Handles;

  std::unique_ptr<Handles> handles_;
};

}  // namespace sextant
