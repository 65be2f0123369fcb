#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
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

// Where the first record that is not sound begins, or the size if there is none.
size_t end_of_sound_records(std::string_view bytes);

// The log with each damaged stretch replaced by records that a reader skips, so that it reaches the
// sound writes after them.
std::string with_damage_bridged(std::string bytes);

}  // namespace sextant
