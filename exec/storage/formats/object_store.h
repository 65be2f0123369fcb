#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "exec/storage/formats/input_paths.h"

// Users' files in S3, or in any store with its interface. The endpoint, the region and the
// credentials come from AWS's usual environment variables and files. A store that cannot be
// reached, or that refuses, throws Unavailable.

namespace arrow::io {
class RandomAccessFile;
}

namespace sextant {

inline constexpr std::string_view kObjectScheme = "s3://";

inline bool is_object_address(std::string_view path) { return path.starts_with(kObjectScheme); }

// The object at the address, or else all those below it, hidden ones too.
std::vector<ListedFile> list_objects(const std::string& address);

// A local file or an object.
std::shared_ptr<arrow::io::RandomAccessFile> open_input(const std::string& path);

}  // namespace sextant
