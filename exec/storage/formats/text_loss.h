#pragma once

#include <string>
#include <string_view>

#include "exec/storage/formats/value_loss.h"

// What a cast from text would change without a word. Each function takes trimmed text in a spelling
// that a cast reads, and leaves it to the cast to refuse any other.

namespace sextant {

Loss loss_of_text(std::string_view text, const Column& column);

// A float keeps a number if it prints as that number again: it keeps 0.1, though not in binary.
Loss loss_of_digits(std::string_view number, DataType type);

bool is_finer_than_microseconds(std::string_view time);
// A cast would round, and so turn 23:59:59.9999999 into the next day.
std::string cut_to_microseconds(std::string_view time);

}  // namespace sextant
