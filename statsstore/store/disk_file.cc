#include "statsstore/store/disk_file.h"

#include <absl/strings/str_cat.h>
#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "optimizer/types/error.h"

namespace sextant {

DiskFile::DiskFile(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  require(descriptor_ >= 0, "open");
}

DiskFile::DiskFile(std::filesystem::path path) : DiskFile(std::move(path), O_WRONLY | O_CREAT) {}

DiskFile::~DiskFile() { close(descriptor_); }

void DiskFile::require(bool done, std::string_view action) const {
  if (done) return;
  const std::string reason = std::generic_category().message(errno);
  throw Error(ErrorCode::Unavailable,
              absl::StrCat("cannot ", action, " ", path_.string(), ": ", reason));
}

std::string DiskFile::read(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  const DiskFile file(path, O_RDONLY);
  std::string bytes(std::filesystem::file_size(path), '\0');
  const ssize_t count = ::read(file.descriptor_, bytes.data(), bytes.size());
  file.require(count >= 0, "read");
  bytes.resize(count);
  return bytes;
}

void DiskFile::sync(const std::filesystem::path& path) {
  const DiskFile file(path, O_RDONLY);
  file.require(fsync(file.descriptor_) == 0, "sync");
}

void DiskFile::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require(count > 0, "write");
    bytes.remove_prefix(count);
    offset += count;
  }
}

void DiskFile::replace_with(std::string_view bytes) const {
  write_at(0, bytes);
  require(ftruncate(descriptor_, static_cast<off_t>(bytes.size())) == 0, "write");
}

void DiskFile::sync() const { require(fdatasync(descriptor_) == 0, "sync"); }

}  // namespace sextant
