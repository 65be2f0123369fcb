#pragma once

#include <string>

#include "sextant/v1/statistics.pb.h"

namespace sextant::cli {

// The message in protobuf's JSON form, in which a value may also be written as itself: "min": 1.
// Throws InvalidArgument, naming the file.
v1::TableStatistics read_statistics_file(const std::string& path);

}  // namespace sextant::cli
