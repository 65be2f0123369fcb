#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "exec/storage/formats/input_paths.h"
#include "optimizer/catalog/statistics.h"
#include "server/options.h"
#include "statsstore/store/store.h"

// Collects the statistics of a foreign table from the files at its location.

namespace sextant::server {

// Whether the table has a location under one of the allowed roots.
bool has_readable_location(const Table& table, const Options& options);

// The files at a table's location, beside what its statistics were made from.
class Location {
 public:
  // Throws FailedPrecondition unless the location and all its files are under the allowed roots,
  // and NotFound if it has no files.
  Location(Store& store, const Table& table, const Options& options);

  // Of the bytes or rows, those in files that are new, changed or gone. 0 only if none are.
  double changed_share() const { return changed_share_; }
  // By the footers of the files that have changed. Nothing if one of those is not Parquet.
  std::optional<double> count_rows() const;

  // Reads the files that are new or changed, and gives their number. If it is interrupted, the
  // next call goes on from there.
  uint32_t collect(int64_t now, const std::function<void()>& check_cancelled) const;

  // A quick look at the start of a few files, scaled up to all of them.
  TableStatistics sample(const std::function<void()>& check_cancelled) const;

 private:
  struct File {
    InputPath input;
    std::string name;
    std::string stamp;
    std::optional<double> known_rows;  // if it is unchanged
  };

  TableStatistics sketch(const File& file, double most_rows,
                         const std::function<void()>& check_cancelled) const;

  Store& store_;
  const Table& table_;
  std::vector<File> files_;
  double changed_share_ = 0;
};

// Why files could not be read, for those who may not see what is in them.
std::string without_values(const std::exception& failure);

}  // namespace sextant::server
