#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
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

// Maps a key to the rows that have it. It is the hash table of a hash join, and the index of a
// lookup join. Built from the keys 7, 9, 7, it finds rows 0 and 2 for the key 7.
//
// Keys get consecutive numbers, from an IntegerSet where that suits and from a KeyTable otherwise.
// In a parallel build, a key's number is instead that of one of its rows. The rows are then listed
// by key number, unless they are in that order already.
class KeyMap {
 public:
  struct Options {
    std::vector<bool> nulls_match;  // by column; empty if in none
    bool lists_rows = true;         // if not, find() tells only which probes match
    // If set, the keys outlive the map, and work may be left in pieces of so many rows.
    std::optional<size_t> piece_rows;
  };

  KeyMap(const Batch& keys, const Options& options, MemoryBudget& budget);

  // The work that is left. Threads may add different pieces at once; then one calls finish().
  size_t pieces() const;
  void add_piece(size_t piece);
  void finish();

  // Threads may search at once, each with its own scratch.
  void find(const Batch& keys, Matches& matches, KeyTable::Scratch& scratch) const;

 private:
  // Of the keys where they lie.
  struct InPlace {
    Batch keys;
    KeySlots slots;
  };
  struct Unfinished {
    Reservation reservation;
    std::vector<uint32_t> valid;
    Selection rows;  // may view `valid`
    size_t piece_rows;
    std::unique_ptr<uint32_t[]> ids;  // for each of `rows`
  };

  void list_rows(Selection rows, std::span<const uint32_t> ids, size_t id_count, bool unique);

  std::optional<IntegerSet> integers_;
  std::optional<KeyTable> table_;
  std::optional<InPlace> in_place_;
  std::optional<Unfinished> unfinished_;
  bool lists_rows_;
  std::vector<uint32_t> starts_;  // by number, and one more; empty if each key has one row
  std::vector<uint32_t> rows_;    // empty if each row is at its own place
  Reservation reservation_;
};

}  // namespace sextant::exec
