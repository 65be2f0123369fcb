#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "exec/storage/formats/input_paths.h"

// Reads users' files from S3 or any S3-compatible store. The endpoint, the region and the
// credentials come from AWS's usual environment variables and files. These functions throw
// Unavailable if the store cannot be reached or refuses a request.

namespace arrow::io {
class RandomAccessFile;
}

namespace sextant {

inline constexpr std::string_view kObjectScheme = "s3://";

inline bool is_object_address(std::string_view path) { return path.starts_with(kObjectScheme); }

// Lists the object at the address or, if there is none, all the objects under that prefix,
// including hidden ones.
std::vector<ListedFile> list_objects(const std::string& address);

// Opens a local file, or the object at an s3:// address.
std::shared_ptr<arrow::io::RandomAccessFile> open_input(const std::string& path);

}  // namespace sextant
