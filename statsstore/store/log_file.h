#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sextant {

enum class LogState : uint8_t {
  Whole,
  Torn,     // cut short or zeroed at the end, as by a crash during the last write
  Damaged,  // corrupt in any other way
};

// Judges the bytes of one of RocksDB's logs, or of its MANIFEST, which has the same framing.
// RocksDB itself takes a record with a wrong length for the end, even if sound records follow it.
LogState judge_log(std::string_view bytes);

// Returns the offset of the first record that is not intact, or the log's size if all are.
size_t end_of_sound_records(std::string_view bytes);

// Returns the log with each damaged stretch replaced by records that RocksDB's reader skips, so
// that the reader reaches the intact writes after the damage.
std::string with_damage_bridged(std::string bytes);

}  // namespace sextant
