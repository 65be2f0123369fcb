#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sextant {

// What a folder named KEY=VALUE says of the files in it.
struct PartitionValue {
  std::string key;
  std::optional<std::string> value;
};

struct InputPath {
  std::string path;
  uint64_t bytes = 0;
  bool is_parquet = false;  // else it is taken for CSV
  std::vector<PartitionValue> partition;
};

// Replaces each folder by the files in and below it, with part-2 before part-10, but for those that
// are empty or whose names begin with "." or "_". A file's partition comes from the KEY=VALUE
// folders from the given one down. Throws NotFound if there are no files, and FailedPrecondition
// for those of a table format such as Delta Lake.
std::vector<InputPath> list_input_paths(std::span<const std::string> paths);

}  // namespace sextant
