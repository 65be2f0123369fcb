#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "optimizer/ir/physical.h"

namespace sextant {

enum class Move : uint8_t {
  Stay,
  // Hashes the rows on the join's keys. If the other input stays in place, only the keys on which
  // that input is hashed are used.
  Redistribute,
  Broadcast,
  GatherToEntry,
  GatherToSegment,
};

// What the choice of motions needs to know about a join. A key is an equality among the join's
// conditions. The test of a NOT IN or of a mark join is not a key, since every segment has to know
// whether the right input has a NULL, and whether it is empty.
struct JoinPlacement {
  JoinKind kind = JoinKind::Inner;
  LocusKind left = LocusKind::Entry;
  LocusKind right = LocusKind::Entry;
  bool has_keys = false;
  // Whether the input is hashed on join keys alone. A HashedOJ input does not qualify if NULLs
  // match on one of those keys.
  bool left_on_keys = false;
  bool right_on_keys = false;
  bool colocated = false;  // both inputs are hashed on the same keys, in the same order
};

struct JoinMotions {
  Move left = Move::Stay;
  Move right = Move::Stay;
  LocusKind result = LocusKind::Entry;
};

// The ways to bring matching rows together such that the join gives each of its rows exactly once.
// There is always at least one. If the join can run without a motion, only that way is returned.
absl::InlinedVector<JoinMotions, 5> legal_motions(const JoinPlacement& join);

LocusKind locus_after(Move move, LocusKind before);

// Whether every segment has all the rows.
constexpr bool is_everywhere(LocusKind kind) {
  return kind == LocusKind::General || kind == LocusKind::SegmentGeneral ||
         kind == LocusKind::Replicated;
}

// The locus for an operator that has to run in one process, because copies of it on several
// segments might give different rows.
constexpr LocusKind run_once(LocusKind kind) {
  if (kind == LocusKind::General) return LocusKind::Entry;
  return kind == LocusKind::SegmentGeneral ? LocusKind::SingleQE : kind;
}

}  // namespace sextant
