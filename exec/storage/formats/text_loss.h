#pragma once

#include <string>
#include <string_view>

#include "exec/storage/formats/value_loss.h"

// Detects what a cast from text would silently change. Each function takes trimmed text. It does
// not check that the text is valid, which is left to the cast.

namespace sextant {

Loss loss_of_text(std::string_view text, const Column& column);

// A number counts as unchanged in a float type if it prints as the same number again. So 0.1 is no
// loss, although it has no exact binary form.
Loss loss_of_digits(std::string_view number, DataType type);

bool is_finer_than_microseconds(std::string_view time);
// Truncates a time to microseconds. A cast would round instead, and so turn 23:59:59.9999999 into
// the next day.
std::string cut_to_microseconds(std::string_view time);

}  // namespace sextant
