#include "server/statistics/location.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <ranges>

#include "exec/storage/formats/file_reader.h"
#include "exec/storage/formats/object_store.h"
#include "optimizer/types/error.h"
#include "optimizer/types/ordering.h"
#include "server/access/roots.h"
#include "server/request.h"
#include "server/statistics/file_sketch.h"
#include "statsstore/ledger/part_key.h"
#include "statsstore/sketch/merge.h"

namespace sextant::server {
namespace {

// Returns the table's location with links and `..` resolved, or, for an object store, without a
// trailing slash. Returns "" for a kind of location that the server cannot read.
std::string real_location(const Table& table) {
  if (is_object_address(table.location)) return std::string(absl::StripSuffix(table.location, "/"));
  const std::string_view location = absl::StripPrefix(table.location, "file://");
  const bool is_path = !location.empty() && !location.contains("://");
  return is_path ? real_path(location).native() : std::string();
}

bool is_allowed(const std::string& path, const Options& options) {
  return std::ranges::any_of(options.allowed_roots, [&](const std::string& root) {
    if (is_object_address(path) != is_object_address(root)) return false;
    return is_object_address(path) ? is_within_prefix(path, root) : is_within(path, root);
  });
}

std::vector<ListedFile> allowed_files(const Table& table, const std::string& root,
                                      const Options& options) {
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("the server cannot read the rows of foreign table \"",
                             display_name(table.name), "\": ", why));
  };
  if (table.location.empty()) refuse("it has no LOCATION; push its statistics instead");
  if (!is_allowed(root, options))
    refuse("its LOCATION is not under a folder given by --allow-root");
  std::vector<ListedFile> files = list_files(root);
  for (const ListedFile& file : files) {
    if (file.is_link && !is_allowed(real_path(file.path), options))
      refuse("a link in its LOCATION leads out of the allowed roots");
  }
  return files;
}

// Describes what is collected from the files. The text goes into each stamp, so the files are read
// again when it changes. It names columns by id, so that renaming a column does not change it.
std::string collection_method(const Table& table) {
  const auto append_id = [&](std::string* out, Ordinal i) {
    absl::StrAppend(out, table.columns[i].id);
  };
  const StatisticsPolicy& policy = table.statistics_policy;
  std::string method =
      absl::StrCat(table.last_column_id, policy.samples ? " s " : " - ",
                   absl::StrJoin(policy.columns, ",", append_id), policy.no_columns ? "none" : "");
  for (const auto& group : policy.groups)
    absl::StrAppend(&method, ";", absl::StrJoin(group, ",", append_id));
  return method;
}

int64_t micros_since_written(const ListedFile& file) {
  return current_micros() - (file.modified / 1000);
}

// Whether an unfinished file has been unchanged for so long that its writer must have failed.
bool is_abandoned(const ListedFile& file) { return micros_since_written(file) > kMicrosPerHour; }

double bytes_of(std::span<const ListedFile> files) {
  double bytes = 0;
  for (const ListedFile& file : files) bytes += static_cast<double>(file.bytes);
  return bytes;
}

TableStatistics sketch(std::span<const ListedFile> files, const std::string& root,
                       const Table& table, double most_rows,
                       const std::function<void()>& check_cancelled) {
  double fraction_read = 1;
  const auto progress = [&](double share) {
    fraction_read = share;
    check_cancelled();
  };
  std::vector<InputPath> paths;
  for (const ListedFile& file : files) paths.push_back(describe_file(file, root));
  InputFiles input(std::move(paths), table.columns,
                   {.progress = progress, .leniency = kStatisticsLeniency, .is_whole_table = true});
  TableStatistics statistics = sketch_files(input, table, most_rows);
  if (fraction_read < 1) *statistics.bytes *= fraction_read;
  statistics.source = "the files at its location";
  return statistics;
}

}  // namespace

// One call of collect().
class Location::Collector {
 public:
  Collector(const Location& location, int64_t now)
      : location_(location), files_(location.files_), now_(now) {}

  Collected collect() {
    // The runs are read in order of part_key(), in which the ledger has the least merging to do.
    std::map<std::string, const FileRun*> unread;
    for (const FileRun& run : location_.runs_) {
      if (run.stored != nullptr) stamps_[run.stored->name] = run.stored->stamp;
      if (!run.is_stored())
        unread.emplace(part_key(files_.name_of(files_.files()[run.first])), &run);
    }
    try {
      for (const FileRun* run : std::views::values(unread)) read(*run);
    } catch (const Error&) {
      store();
      throw;
    }
    store();
    location_.store_.write([&](Transaction& transaction) {
      finish_parts(location_.store_, transaction, location_.table_, stamps_, "", now_);
    });
    if (!abandoned_.empty()) {
      throw Error(
          ErrorCode::InvalidArgument,
          absl::StrCat(abandoned_,
                       ": not a sound Parquet file: it has no footer. The other files were read"));
    }
    return result_;
  }

 private:
  // Sketches the run's unread files. If they cannot be read together, each half is tried
  // separately, down to the single file that is at fault.
  void read(const FileRun& run) {
    const std::span<const ListedFile> unread = files_.unread_files(run);
    std::optional<TableStatistics> summary;
    try {
      summary =
          sketch(unread, location_.root_, location_.table_, kAllRows, location_.check_cancelled_);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::InvalidArgument) throw;
      if (unread.size() == 1 && !can_leave_out(unread.front())) throw;
    }
    if (summary) {
      add(run, *std::move(summary));
    } else if (const size_t half = unread.size() / 2; half > 0) {
      read({run.first, run.count - half, run.stored, run.stored_count});
      read({run.first + run.count - half, half});
    }
  }

  bool can_leave_out(const ListedFile& file) {
    if (!location_.is_unfinished(file)) return false;
    if (is_abandoned(file)) abandoned_ = file.path;
    if (result_.warnings.empty())
      result_.warnings.emplace_back(
          "a file at the LOCATION is still being written, and was left for later");
    return true;
  }

  void add(const FileRun& run, TableStatistics summary) {
    // Small files are stored together, since each write waits for the disk.
    constexpr size_t kPartsPerWrite = 32;
    constexpr double kBytesPerWrite = 64 << 20;
    summary.observed_at = now_;
    unstored_bytes_ += summary.bytes.value_or(0);
    result_.files_read += files_.unread_files(run).size();
    const PartSummary& part = unstored_.emplace_back(
        files_.name_of(files_.files()[run.first]), files_.stamp_of(run.first, run.count),
        std::move(summary), run.stored != nullptr ? run.stored->stamp : "");
    stamps_[part.name] = part.stamp;
    if (unstored_.size() >= kPartsPerWrite || unstored_bytes_ >= kBytesPerWrite) store();
  }

  void store() {
    if (unstored_.empty()) return;
    unstored_bytes_ = 0;
    location_.store_.write([&](Transaction& transaction) {
      put_parts(location_.store_, transaction, location_.table_, std::exchange(unstored_, {}));
    });
  }

  const Location& location_;
  const FileRuns& files_;
  int64_t now_;
  PartStamps stamps_;
  std::vector<PartSummary> unstored_;
  double unstored_bytes_ = 0;
  std::string abandoned_;
  Collected result_;
};

bool has_readable_location(const Table& table, const Options& options) {
  return !table.location.empty() && is_allowed(real_location(table), options);
}

Location::Location(Store& store, const Table& table, const Options& options,
                   std::function<void()> check_cancelled)
    : store_(store),
      table_(table),
      check_cancelled_(std::move(check_cancelled)),
      root_(real_location(table)),
      files_(allowed_files(table, root_, options), root_, collection_method(table)),
      known_(list_parts(store, table)),
      runs_(files_.cut(known_.parts)) {}

// A Parquet file is unfinished if it lacks its footer, and a text file if it lacks a final line
// break. A finished text file may lack that too, so it counts as unfinished for only a minute.
bool Location::is_unfinished(const ListedFile& file) const {
  const InputPath input = describe_file(file, root_);
  return (input.is_parquet || micros_since_written(file) < kMicrosPerMinute) &&
         !has_usual_end(input);
}

double Location::changed_share() const {
  if (known_.unfinished || !table_.statistics) return 1;
  double known_rows = 0;
  for (const PartEntry& part : known_.parts) known_rows += part.rows;
  double kept_rows = 0;
  double unread_bytes = 0;
  for (const FileRun& run : runs_) {
    if (run.stored != nullptr) kept_rows += run.stored->rows;
    unread_bytes += bytes_of(files_.unread_files(run));
  }
  return std::max(unread_bytes / (bytes_of(files_.files()) + 1),
                  (known_rows - kept_rows) / (known_rows + 1));
}

std::optional<double> Location::count_rows() const {
  // Each round of the refresher reads these footers again, so with more files than this it is
  // cheaper to collect their statistics once.
  constexpr size_t kMostCountedFiles = 100;
  double rows = 0;
  size_t counted = 0;
  for (const FileRun& run : runs_) {
    if (run.stored != nullptr) rows += run.stored->rows;
    for (const ListedFile& file : files_.unread_files(run)) {
      check_cancelled_();
      if (++counted > kMostCountedFiles || !describe_file(file, root_).is_parquet) return {};
      if (!is_unfinished(file)) {
        rows += static_cast<double>(count_parquet_rows(file.path));
      } else if (is_abandoned(file)) {
        return {};
      }
    }
  }
  return rows;
}

Collected Location::collect(int64_t now) const { return Collector(*this, now).collect(); }

TableStatistics Location::sample() const {
  constexpr size_t kSampledFiles = 4;
  constexpr double kSampledRows = 65'536;
  const std::span<const ListedFile> files = files_.files();
  const size_t count = std::min(kSampledFiles, files.size());
  TableStatistics seen{
      .rows = 0, .bytes = 0, .columns = std::vector<ColumnStatistics>(table_.columns.size())};
  for (size_t i = 0; i < count; ++i) {
    const auto file = files.subspan(count == 1 ? 0 : i * (files.size() - 1) / (count - 1), 1);
    if (describe_file(file.front(), root_).is_parquet && is_unfinished(file.front())) continue;
    seen = merge(seen, sketch(file, root_, table_, kSampledRows / static_cast<double>(count),
                              check_cancelled_));
  }
  const double rows =
      count_rows().value_or(*seen.rows * bytes_of(files) / std::max(*seen.bytes, 1.0));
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
