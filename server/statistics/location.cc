#include "server/statistics/location.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>

#include "exec/storage/formats/file_reader.h"
#include "optimizer/types/error.h"
#include "server/access/roots.h"
#include "server/statistics/file_sketch.h"
#include "statsstore/ledger/ledger.h"
#include "statsstore/ledger/part_key.h"
#include "statsstore/sketch/merge.h"

namespace sextant::server {
namespace {

namespace fs = std::filesystem;

fs::path real_location(const Table& table) {
  const std::string_view location = absl::StripPrefix(table.location, "file://");
  const bool is_path = !location.empty() && !location.contains("://");
  return is_path ? real_path(location) : fs::path();
}

bool is_allowed(const fs::path& path, const Options& options) {
  return std::ranges::any_of(options.allowed_roots, std::bind_front(is_within, path));
}

// A file is read again when what is to be collected from it changes, too.
std::string stamp_of(const InputPath& file, const StatisticsPolicy& policy) {
  std::error_code failure;
  const auto written = fs::last_write_time(file.path, failure).time_since_epoch().count();
  std::string stamp = absl::StrCat(file.bytes, " ", written, policy.samples ? " s " : " - ",
                                   absl::StrJoin(policy.columns, ","));
  for (const auto& group : policy.groups) absl::StrAppend(&stamp, ";", absl::StrJoin(group, ","));
  return stamp;
}

}  // namespace

bool has_readable_location(const Table& table, const Options& options) {
  return !table.location.empty() && is_allowed(real_location(table), options);
}

Location::Location(Store& store, const Table& table, const Options& options)
    : store_(store), table_(table) {
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("the server cannot read the rows of foreign table \"",
                             display_name(table.name), "\": ", why));
  };
  if (table.location.empty()) refuse("it has no LOCATION; push its statistics instead");
  const fs::path root = real_location(table);
  if (!is_allowed(root, options))
    refuse("its LOCATION is not under a folder given by --allow-root");

  const PartList known = list_parts(store, table);
  absl::flat_hash_map<std::string_view, const PartEntry*> parts;
  double known_rows = 0;
  for (const PartEntry& part : known.parts) {
    parts[part.name] = &part;
    known_rows += part.rows;
  }
  double bytes = 0;
  double changed_bytes = 0;
  double kept_rows = 0;
  size_t kept = 0;
  const std::string path = root;
  for (InputPath& input : list_input_paths({&path, 1})) {
    if (!is_allowed(real_path(input.path), options))
      refuse("a link in its LOCATION leads out of the allowed roots");
    File file{.name = fs::path(input.path).lexically_relative(root),
              .stamp = stamp_of(input, table.statistics_policy)};
    if (file.name == ".") file.name = root.filename();
    if (const auto part = parts.find(file.name);
        part != parts.end() && part->second->stamp == file.stamp) {
      file.known_rows = part->second->rows;
      kept_rows += part->second->rows;
      ++kept;
    }
    bytes += static_cast<double>(input.bytes);
    changed_bytes += file.known_rows ? 0 : static_cast<double>(input.bytes);
    file.input = std::move(input);
    files_.push_back(std::move(file));
  }
  if (known.unfinished || !table.statistics) {
    changed_share_ = 1;
  } else if (kept != files_.size() || kept != known.parts.size()) {
    changed_share_ =
        std::max({changed_bytes / (bytes + 1), (known_rows - kept_rows) / (known_rows + 1), 1e-9});
  }
}

std::optional<double> Location::count_rows() const {
  double rows = 0;
  for (const File& file : files_) {
    if (!file.known_rows && !file.input.is_parquet) return {};
    rows += file.known_rows ? *file.known_rows
                            : static_cast<double>(count_parquet_rows(file.input.path));
  }
  return rows;
}

TableStatistics Location::sketch(const File& file, double most_rows,
                                 const std::function<void()>& check_cancelled) const {
  double share_read = 1;
  const auto progress = [&](double share) {
    share_read = share;
    check_cancelled();
  };
  InputFiles input(std::vector{file.input}, table_.columns,
                   {.progress = progress, .leniency = kStatisticsLeniency});
  TableStatistics statistics = sketch_files(input, table_, most_rows);
  if (share_read < 1) *statistics.bytes *= share_read;
  statistics.source = "the files at its location";
  return statistics;
}

uint32_t Location::collect(int64_t now, const std::function<void()>& check_cancelled) const {
  if (files_.size() > kMaxPartitions) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("the LOCATION of table \"", display_name(table_.name), "\" has ",
                             files_.size(), " files, and the most is ", kMaxPartitions,
                             "; use larger ones, or push its statistics"));
  }
  // Small files are stored together, since each write waits for the disk.
  constexpr size_t kFilesPerWrite = 32;
  constexpr uint64_t kBytesPerWrite = uint64_t{64} << 20U;
  std::vector<FileSummary> unstored;
  uint64_t unstored_bytes = 0;
  const auto store = [&] {
    if (unstored.empty()) return;
    store_.write(
        [&](Transaction& transaction) { put_files(store_, transaction, table_, unstored); });
    unstored.clear();
    unstored_bytes = 0;
  };
  std::vector<std::string> names;
  std::map<std::string, const File*> unread;  // by key
  for (const File& file : files_) {
    names.push_back(file.name);
    if (!file.known_rows) unread.emplace(part_key(file.name), &file);
  }
  for (const File* file : std::views::values(unread)) {
    try {
      unstored.push_back({file->name, file->stamp, sketch(*file, kAllRows, check_cancelled)});
    } catch (const Error&) {
      store();
      throw;
    }
    unstored.back().statistics.observed_at = now;
    unstored_bytes += file->input.bytes;
    if (unstored.size() >= kFilesPerWrite || unstored_bytes >= kBytesPerWrite) store();
  }
  store();
  store_.write(
      [&](Transaction& transaction) { finish_files(store_, transaction, table_, names, now); });
  return unread.size();
}

TableStatistics Location::sample(const std::function<void()>& check_cancelled) const {
  constexpr size_t kSampledFiles = 4;
  constexpr double kSampledRows = 65'536;
  constexpr size_t kCountedFiles = 100;
  const size_t count = std::min(kSampledFiles, files_.size());
  TableStatistics seen{.rows = 0};
  for (size_t i = 0; i < count; ++i) {
    const File& file = files_[count == 1 ? 0 : i * (files_.size() - 1) / (count - 1)];
    seen = merge(seen, sketch(file, kSampledRows / static_cast<double>(count), check_cancelled));
  }
  double bytes = 0;
  for (const File& file : files_) bytes += static_cast<double>(file.input.bytes);
  const std::optional<double> counted =
      files_.size() <= kCountedFiles ? count_rows() : std::nullopt;
  const double rows = counted.value_or(*seen.rows * bytes / std::max(*seen.bytes, 1.0));
  seen.source = "dynamic sampling";
  return rows > *seen.rows ? extrapolate(seen, rows) : seen;
}

std::string without_values(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  const bool may_quote = error != nullptr && (error->code() == ErrorCode::InvalidArgument ||
                                              error->code() == ErrorCode::OutOfRange);
  return may_quote
             ? "a file is damaged or does not fit the table; ANALYZE tells an administrator more"
             : failure.what();
}

}  // namespace sextant::server
