#include "server/statistics/dynamic_sampling.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/error.h"
#include "server/statistics/location.h"

namespace sextant::server {
namespace {

constexpr std::chrono::minutes kSampleLife{5};
constexpr size_t kMostSampledTables = 64;

}  // namespace

std::shared_ptr<const TableStatistics> DynamicSampling::recent(const Table& table) {
  const std::scoped_lock lock(mutex_);
  absl::erase_if(by_table_,
                 [](const auto& entry) { return Clock::now() - entry.second.at > kSampleLife; });
  const auto found = by_table_.find(table.id);
  const bool usable = found != by_table_.end() && found->second.location == table.location;
  return usable ? found->second.statistics : nullptr;
}

void DynamicSampling::prepare(PlanContext& context, Store& store, const Options& options) {
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    if (table->statistics || !has_readable_location(*table, options)) continue;
    auto sampled = std::make_shared<Table>(*table);
    sampled->statistics = recent(*table);
    try {
      if (!sampled->statistics) {
        sampled->statistics = std::make_shared<const TableStatistics>(
            Location(store, *table, options).sample(context.check_cancelled));
        const std::scoped_lock lock(mutex_);
        if (by_table_.size() >= kMostSampledTables) {
          by_table_.erase(std::ranges::min_element(
              by_table_, {}, [](const auto& entry) { return entry.second.at; }));
        }
        by_table_[table->id] = {sampled->statistics, table->location, Clock::now()};
      }
    } catch (const Error& error) {
      context.check_cancelled();
      context.warn(absl::StrCat("table \"", display_name(table->name),
                                "\" could not be sampled: ", without_values(error)));
      continue;
    }
    context.catalog =
        context.catalog.with({.table = sampled}).at_version(context.catalog.version());
  }
}

}  // namespace sextant::server
