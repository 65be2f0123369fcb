#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace sextant {

struct Salvage {
  // The catalog version of the last write that was found.
  uint64_t version = 0;
  // The last version that was acknowledged, if the witness is still readable.
  std::optional<uint64_t> acknowledged;
  // Whether the catalog is known to be exactly as it was at `version`. If not, earlier writes may
  // be missing too.
  bool is_exact = false;
};

// Copies all that can be read of the catalog in `from` into a sound catalog in the new folder `to`.
// The old catalog is not changed. The new one gets its own store id, and reuses no version number
// that was acknowledged.
Salvage salvage_catalog(const std::filesystem::path& from, const std::filesystem::path& witness,
                        const std::filesystem::path& to);

}  // namespace sextant
