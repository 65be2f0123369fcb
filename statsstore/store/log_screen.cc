#include "statsstore/store/log_screen.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "statsstore/store/log_file.h"

namespace sextant {
namespace {

class FileInMemory final : public rocksdb::FSSequentialFile {
 public:
  explicit FileInMemory(std::string bytes) : bytes_(std::move(bytes)) {}

  rocksdb::IOStatus Read(size_t count, const rocksdb::IOOptions& /*options*/,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* /*debug*/) override {
    *result = {scratch, bytes_.copy(scratch, count, position_)};
    return Skip(count);
  }

  rocksdb::IOStatus Skip(uint64_t count) override {
    position_ += std::min<uint64_t>(count, bytes_.size() - position_);
    return rocksdb::IOStatus::OK();
  }

 private:
  std::string bytes_;
  size_t position_ = 0;
};

class LogScreen final : public rocksdb::FileSystemWrapper {
 public:
  LogScreen() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  const char* Name() const override { return "LogScreen"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    const std::string name = std::filesystem::path(path).filename();
    if (!name.ends_with(".log") && !name.starts_with("MANIFEST-")) {
      return target()->NewSequentialFile(path, options, file, debug);
    }
    std::string bytes;
    rocksdb::IOStatus status = rocksdb::ReadFileToString(target(), path, &bytes);
    bytes.resize(end_of_sound_records(bytes));
    if (status.ok()) *file = std::make_unique<FileInMemory>(std::move(bytes));
    return status;
  }
};

}  // namespace

rocksdb::Env* env_with_screened_logs() {
  static const std::unique_ptr<rocksdb::Env> kEnv =
      rocksdb::NewCompositeEnv(std::make_shared<LogScreen>());
  return kEnv.get();
}

}  // namespace sextant
