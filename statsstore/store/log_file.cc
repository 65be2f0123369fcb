#include "statsstore/store/log_file.h"

#include <absl/crc/crc32c.h>

#include <algorithm>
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
constexpr char kUnknownRecord = 0x7F;
constexpr size_t kSectorBytes = 512;

// The size of a record according to its header. `record` must hold at least the header, and may
// extend past the record's end.
size_t stated_size(std::string_view record) {
  uint16_t length = 0;
  std::memcpy(&length, record.data() + sizeof(uint32_t), sizeof(length));
  return kLogHeaderBytes + length;
}

uint32_t checksum_of_record(std::string_view record) {
  const auto checksum = static_cast<uint32_t>(absl::ComputeCrc32c(record.substr(kLogTypeOffset)));
  return std::rotr(checksum, 15) + 0xA282EAD8U;  // RocksDB's mask
}

bool is_sound_record(std::string_view record, size_t size) {
  if (size > record.size()) return false;
  uint32_t stored = 0;
  std::memcpy(&stored, record.data(), sizeof(stored));
  return stored == checksum_of_record(record.substr(0, size));
}

size_t room_in_block(size_t at) { return kLogBlockBytes - (at % kLogBlockBytes); }

// Returns the offset of the first intact record at or after `at` that begins a write, or the log's
// size if there is none.
size_t find_write(std::string_view bytes, size_t at) {
  for (; at + kLogHeaderBytes <= bytes.size(); ++at) {
    const std::string_view rest = bytes.substr(at, room_in_block(at));
    const char type = bytes[at + kLogTypeOffset];
    if ((type == kWholeWrite || type == kFirstOfWrite) && rest.size() >= kLogHeaderBytes &&
        is_sound_record(rest, stated_size(rest))) {
      return at;
    }
  }
  return bytes.size();
}

size_t skip_sound_records(std::string_view bytes, size_t at) {
  while (at < bytes.size()) {
    const std::string_view rest = bytes.substr(at, room_in_block(at));
    if (room_in_block(at) < kLogHeaderBytes) {
      at += rest.size();
    } else if (rest.size() >= kLogHeaderBytes && is_sound_record(rest, stated_size(rest))) {
      at += stated_size(rest);
    } else {
      break;
    }
  }
  return at;
}

std::string skipped_record(size_t size) {
  std::string record(size, '\0');
  if (size < kLogHeaderBytes) return record;
  const auto length = static_cast<uint16_t>(size - kLogHeaderBytes);
  std::memcpy(record.data() + sizeof(uint32_t), &length, sizeof(length));
  record[kLogTypeOffset] = kUnknownRecord;
  const uint32_t checksum = checksum_of_record(record);
  std::memcpy(record.data(), &checksum, sizeof(checksum));
  return record;
}

}  // namespace

LogState judge_log(std::string_view bytes) {
  const size_t end = end_of_sound_records(bytes);
  const std::string_view rest = bytes.substr(end);
  if (rest.empty()) return LogState::Whole;
  if (rest.size() < kLogHeaderBytes) return LogState::Torn;
  if (find_write(bytes, end) < bytes.size() || is_sound_record(rest, rest.size()))
    return LogState::Damaged;
  const bool is_torn = stated_size(rest) > rest.size() ||
                       rest.ends_with(std::string(kLogHeaderBytes, '\0')) ||
                       rest.contains(std::string(kSectorBytes, '\0'));
  return is_torn ? LogState::Torn : LogState::Damaged;
}

size_t end_of_sound_records(std::string_view bytes) { return skip_sound_records(bytes, 0); }

std::string with_damage_bridged(std::string bytes) {
  for (size_t at = end_of_sound_records(bytes); at < bytes.size();
       at = skip_sound_records(bytes, at)) {
    for (const size_t next = find_write(bytes, at + kLogHeaderBytes); at < next;) {
      const size_t size = std::min(next - at, room_in_block(at));
      bytes.replace(at, size, skipped_record(size));
      at += size;
    }
  }
  return bytes;
}

}  // namespace sextant
