// Preloaded into a server, this makes its disk fail. DISK_FAULTS names a folder. While that holds a
// file "full" or "unsynced", writes or syncs fail under the path that the file contains.
// With a file "hung", a sync there removes that file and never returns.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

bool is_failing(const char* fault, int descriptor) {
  // Signal handlers write to pipes, and must not allocate.
  struct stat file{};
  if (fstat(descriptor, &file) == 0 && S_ISFIFO(file.st_mode)) return false;
  const char* folder = std::getenv("DISK_FAULTS");  // NOLINT(concurrency-mt-unsafe)
  std::string under;
  if (folder == nullptr ||
      !std::getline(std::ifstream(std::filesystem::path(folder) / fault), under))
    return false;
  std::error_code ignored;
  const auto path =
      std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
  return path.string().starts_with(under);
}

template <typename Result, typename... Arguments>
Result unless_failing(long call, const char* fault, int error, int descriptor,
                      Arguments... arguments) {
  if (is_failing(fault, descriptor)) {
    errno = error;
    return -1;
  }
  return static_cast<Result>(syscall(call, descriptor, arguments...));
}

int sync_unless_failing(long call, int descriptor) {
  if (is_failing("hung", descriptor)) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    std::filesystem::remove(std::filesystem::path(std::getenv("DISK_FAULTS")) / "hung");
    for (;;) pause();
  }
  return unless_failing<int>(call, "unsynced", EIO, descriptor);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return unless_failing<ssize_t>(SYS_write, "full", ENOSPC, descriptor, bytes, size);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return unless_failing<ssize_t>(SYS_pwrite64, "full", ENOSPC, descriptor, bytes, size, offset);
}

int fsync(int descriptor) { return sync_unless_failing(SYS_fsync, descriptor); }

int fdatasync(int descriptor) { return sync_unless_failing(SYS_fdatasync, descriptor); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
