#include "statsstore/store/log_file.h"

#include <absl/crc/crc32c.h>

#include <bit>
#include <cstring>
#include <string>

// A log is a series of blocks, which hold records of
//
//   checksum (4 bytes), length (2), type (1), payload
//
// A write that does not fit in its block is cut into a first record, middle ones and a last one.

namespace sextant {
namespace {

constexpr size_t kLogBlockBytes = 32768;
constexpr size_t kLogHeaderBytes = 7;
constexpr size_t kLogTypeOffset = 6;
constexpr char kWholeWrite = 1;
constexpr char kFirstOfWrite = 2;
constexpr size_t kSectorBytes = 512;

// `record` runs on to the end of the file, and has a header at least.
size_t stated_size(std::string_view record) {
  uint16_t length = 0;
  std::memcpy(&length, record.data() + sizeof(uint32_t), sizeof(length));
  return kLogHeaderBytes + length;
}

bool is_sound_record(std::string_view record, size_t size) {
  if (size > record.size()) return false;
  uint32_t stored = 0;
  std::memcpy(&stored, record.data(), sizeof(stored));
  const auto checksum = static_cast<uint32_t>(
      absl::ComputeCrc32c(record.substr(kLogTypeOffset, size - kLogTypeOffset)));
  return stored == std::rotr(checksum, 15) + 0xA282EAD8U;  // RocksDB's mask
}

bool has_later_write(std::string_view rest) {
  for (rest.remove_prefix(1); rest.size() >= kLogHeaderBytes; rest.remove_prefix(1)) {
    const char type = rest[kLogTypeOffset];
    if ((type == kWholeWrite || type == kFirstOfWrite) &&
        is_sound_record(rest, stated_size(rest))) {
      return true;
    }
  }
  return false;
}

// `rest` begins with the first record that is not sound.
LogState judge_log_end(std::string_view rest) {
  if (rest.size() < kLogHeaderBytes) return LogState::Torn;
  if (has_later_write(rest) || is_sound_record(rest, rest.size())) return LogState::Damaged;
  const bool is_torn = stated_size(rest) > rest.size() ||
                       rest.ends_with(std::string(kLogHeaderBytes, '\0')) ||
                       rest.contains(std::string(kSectorBytes, '\0'));
  return is_torn ? LogState::Torn : LogState::Damaged;
}

}  // namespace

LogState judge_log(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size();) {
    if (const size_t room = kLogBlockBytes - (at % kLogBlockBytes); room < kLogHeaderBytes) {
      at += room;
      continue;
    }
    const std::string_view rest = bytes.substr(at);
    if (rest.size() < kLogHeaderBytes || !is_sound_record(rest, stated_size(rest))) {
      return judge_log_end(rest);
    }
    at += stated_size(rest);
  }
  return LogState::Whole;
}

}  // namespace sextant
