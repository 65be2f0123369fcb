#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sextant {

// A Hive-style partition: a folder named KEY=VALUE gives that column value to every row in it.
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

// A file as a folder listing describes it, without opening it.
struct ListedFile {
  std::string path;
  uint64_t bytes = 0;
  int64_t modified = 0;  // nanoseconds since 1970
  bool is_link = false;
};

// Lists the file at a path or an s3:// address, or if that is a folder, all the files below it.
// They are in natural order, with part-2 before part-10. In a folder it skips empty files and
// hidden names, which begin with "." or, unless they contain "=", with "_". Throws
// FailedPrecondition for the files of a table format such as Delta Lake.
std::vector<ListedFile> list_files(const std::string& path);

// `listed` is the path that was given to list_files(). The partition comes from the KEY=VALUE
// folders from that one down.
InputPath describe_file(const ListedFile& file, const std::string& listed);

// Calls list_files() and describe_file() for each path. Throws NotFound if a path has no files.
std::vector<InputPath> list_input_paths(std::span<const std::string> paths);

// Whether a Parquet file ends with its footer, or a text file with a line break. A file that does
// not may still be being written.
bool has_usual_end(const InputPath& file);

}  // namespace sextant
