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

// Where measured times and row counts outlive a restart: a RocksDB of its own.
// All of it can be measured again. So no write waits for the disk, none fails a request, and
// a damaged one is set aside. Any thread may call this.
class HistoryFile {
 public:
  using Visitor = std::function<void(std::string_view key, std::string_view value)>;
  struct Change {
    std::string key;
    std::optional<std::string> value;  // absent to delete
  };

  // `on_fault` is told of the first of each series of failures.
  HistoryFile(std::filesystem::path directory, std::function<void(std::string_view)> on_fault);
  ~HistoryFile();

  // Makes it now. Otherwise the first write does, and takes some 50 ms.
  void create() { write({}); }
  void scan(std::string_view prefix, const Visitor& visit) const;
  void write(std::span<const Change> changes);
  // Makes a new folder that opens as this one, unless nothing was ever written. Throws.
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
