#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace sextant {

// A small file that is written in place. A failure of the disk throws Unavailable.
class DiskFile {
 public:
  // Makes the file if it is missing.
  explicit DiskFile(std::filesystem::path path);
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile();

  // Returns the file's contents, or "" if the file is missing.
  static std::string read(const std::filesystem::path& path);
  // Calls fsync, so that a file's contents, or a folder's entries, survive a crash.
  static void sync(const std::filesystem::path& path);

  void write_at(uint64_t offset, std::string_view bytes) const;
  void replace_with(std::string_view bytes) const;
  void sync() const;

 private:
  DiskFile(std::filesystem::path path, int flags);

  void require(bool done, std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace sextant
