#include "optimizer/search/joins/join_motions.h"

#include <optional>

namespace sextant {
namespace {

using enum LocusKind;

// An input whose unmatched rows matter, or whose rows must come out just once, cannot be copied to
// every segment while the other is partitioned. Each segment sees only a part of the matches, and
// would decide by itself whether to emit a row.
bool may_copy_left(JoinKind kind) { return kind == JoinKind::Inner; }
bool may_copy_right(JoinKind kind) { return kind != JoinKind::Full; }

LocusKind colocated_locus(JoinKind kind, LocusKind left) {
  if (kind == JoinKind::Full) return HashedOJ;
  // A HashedOJ input is co-located only on keys that NULL cannot satisfy. An inner or semi join
  // thus drops its misplaced rows, whose keys are NULL, and the result is plainly Hashed.
  return kind == JoinKind::Inner || kind == JoinKind::Semi ? Hashed : left;
}

std::optional<LocusKind> locus_in_place(JoinKind kind, LocusKind left, LocusKind right,
                                        bool colocated) {
  if (is_partitioned(left) && is_partitioned(right)) {
    return colocated ? std::optional(colocated_locus(kind, left)) : std::nullopt;
  }
  if (is_partitioned(left)) {
    return is_everywhere(right) && may_copy_right(kind) ? std::optional(left) : std::nullopt;
  }
  if (is_partitioned(right)) {
    return is_everywhere(left) && may_copy_left(kind) ? std::optional(right) : std::nullopt;
  }
  if (left == right || right == General) return left;
  if (left == General) return right;
  // The coordinator stores no replicated table.
  if (left == SegmentGeneral && right != Entry) return right;
  if (right == SegmentGeneral && left != Entry) return left;
  return {};
}

JoinMotions to_one_process(LocusKind left, LocusKind right) {
  const auto is_on_a_segment = [](LocusKind kind) {
    return kind == SingleQE || kind == SegmentGeneral;
  };
  const bool on_segment =
      left != Entry && right != Entry && (is_on_a_segment(left) || is_on_a_segment(right));
  const auto move = [&](LocusKind kind) {
    if (kind == General || (on_segment ? is_on_a_segment(kind) : kind == Entry)) return Move::Stay;
    return on_segment ? Move::GatherToSegment : Move::GatherToEntry;
  };
  return {move(left), move(right), on_segment ? SingleQE : Entry};
}

}  // namespace

LocusKind locus_after(Move move, LocusKind before) {
  switch (move) {
    case Move::Stay: return before;
    case Move::Redistribute: return Hashed;
    case Move::Broadcast: return Replicated;
    case Move::GatherToEntry: return Entry;
    case Move::GatherToSegment: break;
  }
  return SingleQE;
}

absl::InlinedVector<JoinMotions, 5> legal_motions(const JoinPlacement& join) {
  if (const auto result = locus_in_place(join.kind, join.left, join.right, join.colocated)) {
    return {{Move::Stay, Move::Stay, *result}};
  }
  absl::InlinedVector<JoinMotions, 5> options;
  const auto offer = [&](Move left, Move right, bool colocated) {
    if (const auto result = locus_in_place(join.kind, locus_after(left, join.left),
                                           locus_after(right, join.right), colocated)) {
      options.push_back({left, right, *result});
    }
  };
  if (join.left_on_keys) offer(Move::Stay, Move::Redistribute, true);
  if (join.right_on_keys) offer(Move::Redistribute, Move::Stay, true);
  if (join.has_keys && !join.left_on_keys && !join.right_on_keys &&
      (is_partitioned(join.left) || is_partitioned(join.right))) {
    offer(Move::Redistribute, Move::Redistribute, true);
  }
  if (is_partitioned(join.left) && !is_everywhere(join.right))
    offer(Move::Stay, Move::Broadcast, false);
  if (is_partitioned(join.right) && !is_everywhere(join.left))
    offer(Move::Broadcast, Move::Stay, false);
  options.push_back(to_one_process(join.left, join.right));
  return options;
}

}  // namespace sextant
