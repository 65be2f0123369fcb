#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sextant {

class Database;

// Keeps measured times and row counts across restarts, in a RocksDB separate from the catalog's.
// All of it can be measured again. So writes are not synced, a failed write does not fail the
// request, and a damaged database is set aside. Any thread may call this.
class HistoryFile {
 public:
  using Visitor = std::function<void(std::string_view key, std::string_view value)>;
  struct Change {
    std::string key;
    std::optional<std::string> value;  // absent to delete
  };

  // `on_fault` is called for a failure, but not again until a write has succeeded.
  HistoryFile(std::filesystem::path directory, std::function<void(std::string_view)> on_fault);
  ~HistoryFile();

  // Creates the database now. Otherwise the first write does so, which adds about 50 ms to it.
  void create() { write({}); }
  void scan(std::string_view prefix, const Visitor& visit) const;
  void write(std::span<const Change> changes);
  // Copies the database to a new folder, unless it was never created. Unlike write(), it throws on
  // failure.
  void copy_to(const std::filesystem::path& directory) const;

 private:
  void open();

  std::filesystem::path directory_;
  std::function<void(std::string_view)> on_fault_;
  mutable std::mutex mutex_;
  std::unique_ptr<Database> database_;
  bool is_failing_ = false;
};

}  // namespace sextant
