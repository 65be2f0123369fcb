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

// The result of looking up a batch of keys, the probes: for each probe that has a match, the rows
// that match it. Probes without a match are left out.
struct Matches {
  size_t size = 0;
  std::vector<uint32_t> probes;  // the probes' row numbers in their batch, ascending
  // With `one_each`, probes[i] matches only the row begin[i]. Otherwise it matches rows[j] for each
  // j in [begin[i], end[i]), or the row j itself if `rows` is null.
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
    std::vector<bool> nulls_match;  // for each column, whether NULL matches NULL; empty if never
    bool lists_rows = true;         // if not, find() tells only which probes match
    // Allows a parallel build, in pieces of this many rows. If it is set, the keys must outlive the
    // map.
    std::optional<size_t> piece_rows;
  };

  KeyMap(const Batch& keys, const Options& options, MemoryBudget& budget);

  // The number of pieces that the constructor has left for a parallel build. Threads may add
  // different pieces at once, and then one of them calls finish().
  size_t pieces() const;
  void add_piece(size_t piece);
  void finish();

  // Threads may search at once, each with its own scratch.
  void find(const Batch& keys, Matches& matches, KeyTable::Scratch& scratch) const;

 private:
  // The hash table of a parallel build. It refers to the caller's keys rather than copying them.
  struct InPlace {
    Batch keys;
    KeySlots slots;
  };
  struct Unfinished {
    Reservation reservation;
    std::vector<uint32_t> valid;
    Selection rows;  // the rows to add; may refer to `valid`
    size_t piece_rows;
    std::unique_ptr<uint32_t[]> ids;  // the key number of each of `rows`
  };

  void list_rows(Selection rows, std::span<const uint32_t> ids, size_t id_count, bool unique);

  std::optional<IntegerSet> integers_;
  std::optional<KeyTable> table_;
  std::optional<InPlace> in_place_;
  std::optional<Unfinished> unfinished_;
  bool lists_rows_;
  // The rows with key number n are at the indexes [starts_[n], starts_[n + 1]) of `rows_`. Empty if
  // each key has one row.
  std::vector<uint32_t> starts_;
  // The row numbers, ordered by key number. Empty if the rows are in that order already.
  std::vector<uint32_t> rows_;
  Reservation reservation_;
};

}  // namespace sextant::exec
