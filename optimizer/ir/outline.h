#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "optimizer/ir/join_graph.h"
#include "optimizer/ir/physical.h"

namespace sextant {

// A hash that identifies a subtree of a query by its operators and tables. It ignores every
// expression, so the subtree has the same place whatever the literals are.
using Place = uint32_t;

// The id under which an outline records that a cost-based rule was applied at a place. A rule that
// applies to the whole query has the place 0.
uint32_t choice_of(std::string_view rule, Place place = 0);

enum class JoinWay : uint8_t { Hash, Merge, NestedLoop, Lookup };

struct OutlinedJoin {
  Place graph = 0;  // the place of the root of the join's tree of joins
  RelationSet probing = 0;
  // The input that is broadcast, or else the one that is built or looked up. If there is none, it
  // is the input whose set is numerically greater.
  RelationSet built = 0;
  JoinWay way = JoinWay::Hash;
  bool broadcasts = false;

  friend auto operator<=>(const OutlinedJoin&, const OutlinedJoin&) = default;
};

// How to plan a query, in terms that hold for any of its literals.
//
// Say `sale JOIN shop JOIN city WHERE city.name = 'Oslo'` ran fastest when city was joined to shop,
// and sale then looked up by index. The outline lists those two joins. Following it, the search
// makes the same plan for 'Lima', whatever it estimates there.
//
// An outline only picks among plans that the search could have made. One that does not fit the
// query is followed as far as it goes, and so can cost time but never change an answer.
struct Outline {
  bool as_written = false;          // run the query's own text; there are no choices or joins
  bool is_pinned = false;           // the engine is made to keep the joins
  bool is_restricted = false;       // the engine may not use its riskiest join method
  std::vector<uint32_t> choices;    // ascending: see choice_of
  std::vector<OutlinedJoin> joins;  // ascending

  bool has(uint32_t choice) const { return std::ranges::binary_search(choices, choice); }

  friend bool operator==(const Outline&, const Outline&) = default;
};

}  // namespace sextant
