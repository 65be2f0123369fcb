#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "optimizer/ir/physical.h"

namespace sextant {

enum class Move : uint8_t {
  Stay,
  Redistribute,  // on the join's keys; on those by which the other side is hashed, if that stays
  Broadcast,
  GatherToEntry,
  GatherToSegment,
};

// A join's inputs, as far as motions care. A key is an equality among the join's conditions. The
// test of NOT IN or of a mark is not one: every segment has to see the inner's NULLs, and whether
// it is empty.
struct JoinPlacement {
  JoinKind kind = JoinKind::Inner;
  LocusKind left = LocusKind::Entry;
  LocusKind right = LocusKind::Entry;
  bool has_keys = false;
  // The side is hashed on some of the keys; if it is HashedOJ, on none that lets NULLs match.
  bool left_on_keys = false;
  bool right_on_keys = false;
  bool colocated = false;  // both are, on the same keys in the same order
};

struct JoinMotions {
  Move left = Move::Stay;
  Move right = Move::Stay;
  LocusKind result = LocusKind::Entry;
};

// The ways to bring matching rows together such that the join gives each of its rows exactly once.
// There is always one. If nothing has to move, that is the only one.
absl::InlinedVector<JoinMotions, 5> legal_motions(const JoinPlacement& join);

LocusKind locus_after(Move move, LocusKind before);

// Whether every segment has all the rows.
constexpr bool is_everywhere(LocusKind kind) {
  return kind == LocusKind::General || kind == LocusKind::SegmentGeneral ||
         kind == LocusKind::Replicated;
}

// For an operator whose copies would not give identical rows: it has to run once.
constexpr LocusKind run_once(LocusKind kind) {
  if (kind == LocusKind::General) return LocusKind::Entry;
  return kind == LocusKind::SegmentGeneral ? LocusKind::SingleQE : kind;
}

}  // namespace sextant
