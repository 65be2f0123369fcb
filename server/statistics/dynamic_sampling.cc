#include "server/statistics/dynamic_sampling.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/error.h"
#include "server/access/policy.h"
#include "server/statistics/location.h"
#include "statsstore/sketch/coarse.h"

namespace sextant::server {
namespace {

constexpr std::chrono::minutes kSampleLife{5};
constexpr size_t kMostSampledTables = 64;

}  // namespace

std::optional<DynamicSampling::Sampled> DynamicSampling::recent(const Table& table) {
  const std::scoped_lock lock(mutex_);
  absl::erase_if(by_table_,
                 [](const auto& entry) { return Clock::now() - entry.second.at > kSampleLife; });
  const auto found = by_table_.find(table.id);
  const bool usable = found != by_table_.end() && found->second.location == table.location;
  return usable ? std::optional(found->second) : std::nullopt;
}

void DynamicSampling::keep(const Table& table, Sampled sampled) {
  const std::scoped_lock lock(mutex_);
  if (by_table_.size() >= kMostSampledTables) {
    by_table_.erase(
        std::ranges::min_element(by_table_, {}, [](const auto& entry) { return entry.second.at; }));
  }
  by_table_[table.id] = std::move(sampled);
}

void DynamicSampling::prepare(const Caller& caller, PlanContext& context, Store& store,
                              const Options& options) {
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    if (table->statistics || !has_readable_location(*table, options)) continue;
    std::optional<Sampled> found = recent(*table);
    try {
      if (!found) {
        TableStatistics statistics =
            Location(store, *table, options).sample(context.check_cancelled);
        auto coarse = std::make_shared<const TableStatistics>(coarsened(statistics));
        found = Sampled{std::make_shared<const TableStatistics>(std::move(statistics)),
                        std::move(coarse), table->location, Clock::now()};
        keep(*table, *found);
      }
    } catch (const Error& error) {
      context.check_cancelled();
      context.warn(absl::StrCat("table \"", display_name(table->name),
                                "\" could not be sampled: ", without_values(error)));
      continue;
    }
    auto sampled = std::make_shared<Table>(*table);
    sampled->statistics = may(caller, kEstimateFromRows) ? found->statistics : found->coarse;
    context.sampled_tables.push_back(std::move(sampled));
  }
}

}  // namespace sextant::server
