#include "exec/storage/formats/object_store.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>

#include <cstdlib>

#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/formats/table_formats.h"
#include "optimizer/catalog/definition.h"

namespace sextant {
namespace {

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets variables.
    if (const char* value = std::getenv(name)) return value;
  }
  return {};
}

// Initializes the AWS SDK and shuts it down, which must happen before the program's static objects
// are destroyed.
struct S3Library {
  S3Library() {
    check(arrow::fs::InitializeS3({.log_level = arrow::fs::S3LogLevel::Off}),
          ErrorCode::Unavailable);
    arrow::fs::S3Options options = arrow::fs::S3Options::Defaults();
    options.region = first_variable({"AWS_REGION", "AWS_DEFAULT_REGION"});
    options.endpoint_override = first_variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    options.connect_timeout = 10;
    options.request_timeout = 30;
    options.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsStandardRetryStrategy(3);
    store = check(arrow::fs::S3FileSystem::Make(options), ErrorCode::Unavailable);
  }
  S3Library(const S3Library&) = delete;
  S3Library& operator=(const S3Library&) = delete;
  ~S3Library() {
    store.reset();
    if (const arrow::Status status = arrow::fs::FinalizeS3(); !status.ok()) status.Warn();
  }

  std::shared_ptr<arrow::fs::S3FileSystem> store;
};

arrow::fs::S3FileSystem& object_store() {
  static const S3Library kLibrary;
  return *kLibrary.store;
}

template <typename T>
T answer_of(arrow::Result<T> result) {
  if (result.ok()) return std::move(result).ValueUnsafe();
  throw Error(ErrorCode::Unavailable,
              absl::StrReplaceAll(result.status().message(), {{"\n", " "}}));
}

std::string key_of(std::string_view address) {
  return std::string(absl::StripSuffix(address.substr(kObjectScheme.size()), "/"));
}

ListedFile listed(const arrow::fs::FileInfo& object) {
  const auto modified = std::chrono::nanoseconds(object.mtime().time_since_epoch());
  return {.path = absl::StrCat(kObjectScheme, object.path()),
          .bytes = static_cast<uint64_t>(object.size()),
          .modified = modified.count()};
}

// Looks in the folders above `key` for the log of a Delta Lake, Hudi or Iceberg table. Errors from
// listing are ignored, because the credentials may not allow access above the user's own prefix.
void refuse_if_below_table_format(const std::string& key) {
  for (size_t end = key.find('/'); end != std::string::npos; end = key.find('/', end + 1)) {
    for (const std::string_view log : {"/_delta_log", "/.hoodie", "/metadata"}) {
      arrow::fs::FileSelector selector;
      selector.base_dir = absl::StrCat(key.substr(0, end), log);
      selector.allow_not_found = true;
      for (const auto& object :
           object_store().GetFileInfo(selector).ValueOr(arrow::fs::FileInfoVector()))
        refuse_if_log_of_table_format(absl::StrCat(kObjectScheme, object.path()));
    }
  }
}

}  // namespace

std::vector<ListedFile> list_objects(const std::string& address) try {
  check_location(address);
  const std::string key = key_of(address);
  if (key.empty()) throw Error(ErrorCode::InvalidArgument, "an address in S3 needs a bucket");
  const arrow::fs::FileInfo itself = answer_of(object_store().GetFileInfo(key));
  refuse_if_below_table_format(key);
  if (itself.IsFile()) return {listed(itself)};

  // A prefix without objects is an empty folder, as long as its bucket is there.
  const std::string bucket = key.substr(0, key.find('/'));
  if (!itself.IsDirectory() && !answer_of(object_store().GetFileInfo(bucket)).IsDirectory())
    throw Error(ErrorCode::NotFound, absl::StrCat(address, ": there is no such bucket"));
  arrow::fs::FileSelector selector;
  selector.base_dir = key;
  selector.recursive = true;
  selector.allow_not_found = true;
  std::vector<ListedFile> files;
  const arrow::fs::FileInfoGenerator pages = object_store().GetFileInfoGenerator(selector);
  for (arrow::fs::FileInfoVector page; !(page = answer_of(pages().MoveResult())).empty();) {
    for (const arrow::fs::FileInfo& object : page) {
      if (object.IsFile()) refuse_if_log_of_table_format(files.emplace_back(listed(object)).path);
    }
  }
  return files;
} catch (const Error& error) {
  if (error.code() != ErrorCode::Unavailable) throw;
  throw Error(error.code(), absl::StrCat(address, ": ", error.what()));
}

std::shared_ptr<arrow::io::RandomAccessFile> open_input(const std::string& path) {
  if (!is_object_address(path))
    return check(arrow::io::ReadableFile::Open(path), ErrorCode::NotFound);
  // Every read of an object is a network request, so a small object is fetched whole.
  constexpr int64_t kSmallBytes = 4 << 20;
  auto object = answer_of(object_store().OpenInputFile(key_of(path)));
  const int64_t bytes = answer_of(object->GetSize());
  if (bytes > kSmallBytes) return object;
  return std::make_shared<arrow::io::BufferReader>(answer_of(object->ReadAt(0, bytes)));
}

}  // namespace sextant
