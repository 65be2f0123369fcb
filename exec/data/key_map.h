#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "exec/data/integer_set.h"
#include "exec/data/key_table.h"

namespace sextant::exec {

// The rows that a batch of probes has found. Probes that found none are left out.
struct Matches {
  size_t size = 0;
  std::vector<uint32_t> probes;  // ascending
  // With `one_each`, begin[i] is the row of probes[i]. Otherwise its rows are those at the places
  // from begin[i] to end[i] of `rows`, or the places themselves if that is null.
  std::vector<uint32_t> begin;
  std::vector<uint32_t> end;
  const uint32_t* rows = nullptr;
  bool one_each = false;

  void make_room(size_t count) {
    room_for(probes, count);
    room_for(begin, count);
    room_for(end, count);
  }
};

// Finds the rows that have a key: the table of a hash join, and the index of a lookup join.
//
// Keys get consecutive numbers, from an IntegerSet where that suits and from a KeyTable otherwise.
// The rows are then listed by number, unless they lie so already.
class KeyMap {
 public:
  struct Options {
    std::vector<bool> nulls_match;  // by column; empty if in none
    bool lists_rows = true;         // if not, find() tells only which probes match
  };

  KeyMap(const Batch& keys, const Options& options, MemoryBudget& budget);

  // Threads may search at once, each with its own scratch.
  void find(const Batch& keys, Matches& matches, KeyTable::Scratch& scratch) const;

 private:
  void list_rows(Selection rows, std::vector<uint32_t> ids, size_t id_count);

  std::optional<IntegerSet> integers_;
  std::optional<KeyTable> table_;
  bool lists_rows_;
  std::vector<uint32_t> starts_;  // by number, and one more; empty if each key has one row
  std::vector<uint32_t> rows_;    // empty if each row is at its own place
  Reservation reservation_;
};

}  // namespace sextant::exec
