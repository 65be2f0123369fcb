#include "server/statistics/file_runs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "optimizer/catalog/sketch_hash.h"

namespace sextant::server {
namespace {

// With fewer than twice this many files, each file is a run by itself.
constexpr size_t kWantedRuns = 1024;

}  // namespace

FileRuns::FileRuns(std::vector<ListedFile> files, std::string root, std::string method)
    : files_(std::move(files)), root_(std::move(root)), method_(std::move(method)) {
  std::ranges::stable_sort(files_, {}, &ListedFile::modified);
}

std::span<const ListedFile> FileRuns::unread_files(const FileRun& run) const {
  return files().subspan(run.first + run.stored_count, run.count - run.stored_count);
}

std::string FileRuns::name_of(const ListedFile& file) const {
  const std::string_view path = file.path;
  if (path == root_) return std::string(path.substr(path.rfind('/') + 1));
  return std::string(absl::StripPrefix(path.substr(root_.size()), "/"));
}

std::string FileRuns::stamp_of(size_t first, size_t count) const {
  uint64_t hash = sketch_hash(Value::string(method_));
  for (const ListedFile& file : files().subspan(first, count)) {
    hash = sketch_hash(
        hash,
        sketch_hash(Value::string(absl::StrCat(file.path, " ", file.bytes, " ", file.modified))));
  }
  return absl::StrCat(count, " ", absl::Hex(hash));
}

std::vector<FileRun> FileRuns::cut(std::span<const PartEntry> stored) const {
  const size_t length = std::max<size_t>(1, files_.size() / kWantedRuns);
  // Removing files can leave ever more short runs. Once there are too many parts, the short runs
  // are not reused, so their files are read again and joined into longer runs.
  const size_t shortest = stored.size() > kMaxPartitions / 2 ? length : 1;
  absl::flat_hash_map<std::string_view, const PartEntry*> parts;
  for (const PartEntry& part : stored) parts[part.name] = &part;

  std::vector<FileRun> runs;
  for (size_t next = 0; next < files_.size();) {
    const auto found = parts.find(name_of(files_[next]));
    const std::string_view stamp = found != parts.end() ? found->second->stamp : std::string_view();
    size_t count = 0;
    if (absl::SimpleAtoi(stamp.substr(0, stamp.find(' ')), &count) && count >= shortest &&
        count <= files_.size() - next && stamp_of(next, count) == stamp) {
      runs.push_back({next, count, found->second, count});
      next += count;
      continue;
    }
    if (runs.empty() || runs.back().count >= length) runs.push_back({.first = next});
    ++runs.back().count;
    ++next;
  }
  return runs;
}

}  // namespace sextant::server
