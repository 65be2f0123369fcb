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

// What a listing tells of a file, without opening it.
struct ListedFile {
  std::string path;
  uint64_t bytes = 0;
  int64_t modified = 0;  // nanoseconds since 1970
  bool is_link = false;
};

// The file at a path or an s3:// address, or those in and below the folder there, with part-2
// before part-10. Of a folder, files that are empty or whose names begin with "." or "_" are left
// out. Throws FailedPrecondition for those of a table format such as Delta Lake.
std::vector<ListedFile> list_files(const std::string& path);

// `listed` is the path that was given to list_files(). The partition comes from the KEY=VALUE
// folders from that one down.
InputPath describe_file(const ListedFile& file, const std::string& listed);

// Both steps, for each of the paths. Throws NotFound if one has no files.
std::vector<InputPath> list_input_paths(std::span<const std::string> paths);

// Whether the file ends with Parquet's footer, or as text with a line's end. One that is still
// being written does not.
bool has_usual_end(const InputPath& file);

}  // namespace sextant
