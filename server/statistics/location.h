#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "optimizer/catalog/statistics.h"
#include "server/options.h"
#include "server/statistics/file_runs.h"
#include "statsstore/store/store.h"

// Collects the statistics of a foreign table from the files at its location.

namespace sextant::server {

// Whether the table has a location under one of the allowed roots.
bool has_readable_location(const Table& table, const Options& options);

struct Collected {
  uint32_t files_read = 0;
  std::vector<std::string> warnings;
};

// A listing of the files at a table's location, matched against the files that its stored
// statistics were made from.
class Location {
 public:
  // Throws FailedPrecondition unless the location and all its files are under the allowed roots,
  // and NotFound if its folder or bucket is missing.
  Location(Store& store, const Table& table, const Options& options,
           std::function<void()> check_cancelled);

  // The fraction of the table that has changed: that of its bytes in new or changed files, or that
  // of its known rows in changed or removed files, whichever is greater. It is 0 only if no file is
  // new, changed or removed.
  double changed_share() const;
  // Counts the table's rows from the stored parts and the footers of the new or changed files.
  // Returns nothing if those files are many, or not all Parquet.
  std::optional<double> count_rows() const;

  // Reads the files that are new or changed, and stores their statistics. If it is interrupted, the
  // next call resumes where it stopped. A file that is still being written is left out. So is a
  // file that has long been left unfinished, but in that case this throws after storing the others.
  Collected collect(int64_t now) const;

  // Estimates statistics quickly, by reading the start of a few files and scaling up to all of
  // them.
  TableStatistics sample() const;

 private:
  class Collector;

  bool is_unfinished(const ListedFile& file) const;

  Store& store_;
  const Table& table_;
  std::function<void()> check_cancelled_;
  std::string root_;
  FileRuns files_;
  PartList known_;
  std::vector<FileRun> runs_;
};

// Describes a failure to read files without quoting their contents, for those who may not see them.
std::string without_values(const std::exception& failure);

}  // namespace sextant::server
