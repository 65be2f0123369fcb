#pragma once

#include "optimizer/types/vector.h"

namespace sextant {

// Reads texts as programs write them, such as -12, 19.99 or 2024-01-31, into the type of `result`.
// No such value loses anything. Gives false if any text is of another kind, so that the general
// cast has to read them all.
bool read_plain_values(const Vector& texts, VectorBuffer& result);

}  // namespace sextant
