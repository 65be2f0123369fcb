#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace sextant {

struct Salvage {
  uint64_t version = 0;                  // of the last write that was found
  std::optional<uint64_t> acknowledged;  // the last version, if the witness still knows it
  // Whether the catalog is known to be exactly as it was at `version`. If not, earlier writes may
  // be missing too.
  bool is_exact = false;
};

// Makes, in the new folder `to`, a sound catalog of all that can be read of the one in `from`,
// which is left alone. The new one has a store id of its own, and reuses no version that was
// acknowledged.
Salvage salvage_catalog(const std::filesystem::path& from, const std::filesystem::path& witness,
                        const std::filesystem::path& to);

}  // namespace sextant
