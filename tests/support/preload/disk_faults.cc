// Preloaded into a server, this makes its disk fail. DISK_FAULTS names a folder. While that holds a
// file "full" or "unsynced", writes or syncs fail under the path that the file contains.

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

bool is_failing(const char* fault, int descriptor) {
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
Result unless_failing(const char* name, const char* fault, int error, int descriptor,
                      Arguments... arguments) {
  if (is_failing(fault, descriptor)) {
    errno = error;
    return -1;
  }
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  return reinterpret_cast<Result (*)(int, Arguments...)>(dlsym(RTLD_NEXT, name))(descriptor,
                                                                                 arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return unless_failing<ssize_t>("write", "full", ENOSPC, descriptor, bytes, size);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  return unless_failing<ssize_t>("pwrite", "full", ENOSPC, descriptor, bytes, size, offset);
}

int fsync(int descriptor) { return unless_failing<int>("fsync", "unsynced", EIO, descriptor); }

int fdatasync(int descriptor) {
  return unless_failing<int>("fdatasync", "unsynced", EIO, descriptor);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
