#include "optimizer/catalog/engine_profile.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/catalog/settings.h"
#include "optimizer/types/error.h"

namespace sextant {

void check_profile(const EngineProfile& profile) {
  constexpr size_t kMaxNameLength = 63;
  constexpr double kMaxWeight = 1e9;
  const auto require = [](bool holds, const auto&... rule) {
    if (!holds) throw Error(ErrorCode::InvalidArgument, absl::StrCat("in a profile, ", rule...));
  };
  const auto fits_a_name = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_' || c == '-';
  };
  require(!profile.name.empty() && profile.name.size() <= kMaxNameLength &&
              std::ranges::all_of(profile.name, fits_a_name),
          "the name is 1 to ", kMaxNameLength, " lower-case letters, digits, _ and -");
  require(profile.segments >= 1 && profile.segments <= kMaxSegments, "segments is from 1 to ",
          kMaxSegments);
  require(profile.segment_memory >= 1, "segment_memory is a positive number of bytes");
  const CostWeights& weights = profile.weights;
  for (const double weight :
       {weights.cpu, weights.memory, weights.disk, weights.network, weights.motion_startup}) {
    require(weight >= 0 && weight <= kMaxWeight, "a weight is from 0 to ", kMaxWeight);
  }
  const OperatorWeights& of = weights.operators;
  for (const double weight :
       {of.scan, of.compute, of.join, of.lookup, of.aggregate, of.sort, of.spool, of.motion}) {
    require(weight > 0 && weight <= kMaxWeight, "an operator's weight is more than 0, and at most ",
            kMaxWeight);
  }
  require(weights.cpu > 0, "the weight of CPU is more than 0");
  require(profile.hash_aggregate || profile.stream_aggregate,
          "list a hash aggregate, a stream aggregate or both");
  if (!profile.sql) return;
  require(profile.sql->own_optimizer.gain_needed > 0, "gain_needed is more than 0");
  require(!profile.mark_join && !profile.single_join,
          "a SQL dialect excludes mark and single joins, which SQL cannot spell");
}

}  // namespace sextant
