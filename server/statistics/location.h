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

// The files at a table's location, beside what its statistics were made from.
class Location {
 public:
  // Throws FailedPrecondition unless the location and all its files are under the allowed roots,
  // and NotFound if its folder or bucket is missing.
  Location(Store& store, const Table& table, const Options& options,
           std::function<void()> check_cancelled);

  // Of the bytes or rows, those in files that are new, changed or gone. 0 only if none are.
  double changed_share() const;
  // By the footers of the files that have changed. Nothing if those are many, or not all Parquet.
  std::optional<double> count_rows() const;

  // Reads the files that are new or changed. If it is interrupted, the next call goes on from
  // there. One that is still being written is left out. So is one that has long been left
  // unfinished, but then it throws once the others are stored.
  Collected collect(int64_t now) const;

  // A quick look at the start of a few files, scaled up to all of them.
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

// Why files could not be read, for those who may not see what is in them.
std::string without_values(const std::exception& failure);

}  // namespace sextant::server
