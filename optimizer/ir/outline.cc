#include "optimizer/ir/outline.h"

#include "optimizer/catalog/sketch_hash.h"

namespace sextant {

uint32_t choice_of(std::string_view rule, Place place) {
  return static_cast<uint32_t>(sketch_hash(sketch_hash(rule), place));
}

}  // namespace sextant
