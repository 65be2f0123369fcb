#pragma once

#include <cstdint>
#include <functional>

#include "clients/advisor/workload.h"
#include "sextant/v1/statistics.pb.h"

namespace sextant::advisor {

struct Cluster {
  uint32_t segments = 0;
  // The space that replicas may take, as a fraction of the tables' total size.
  double extra_storage = 0;
};

// Calls Statistics.GetStatistics, and throws if that fails.
using StatisticsCall = std::function<v1::GetStatisticsResponse(const v1::GetStatisticsRequest&)>;

// Searches greedily for the distributions under which the workload costs least. If most queries
// join orders to lineitem, for example, it may hash both on the order key, so that those joins
// need no motion.
Layout recommend_layout(Workload& workload, const StatisticsCall& get_statistics,
                        const Cluster& cluster);

}  // namespace sextant::advisor
