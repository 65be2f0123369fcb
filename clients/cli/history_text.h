#pragma once

#include <string>

#include "sextant/v1/history.pb.h"

// Formats the plan history as text.

namespace sextant::cli {

// A line for each shape.
std::string shapes_text(const v1::ListShapesResponse& listed);
std::string shape_text(const v1::Shape& shape);

}  // namespace sextant::cli
