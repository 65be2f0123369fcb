#pragma once

#include <cstdint>
#include <string_view>

namespace sextant {

enum class LogState : uint8_t {
  Whole,
  Torn,     // it ends as a crash in its last write would leave it: cut short, or with zeros
  Damaged,  // in any other way
};

// Judges the bytes of one of RocksDB's logs, or of its MANIFEST, which has the same framing.
// RocksDB itself takes a record with a wrong length for the end, even if sound records follow it.
LogState judge_log(std::string_view bytes);

}  // namespace sextant
