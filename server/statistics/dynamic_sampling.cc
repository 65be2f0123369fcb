#include "server/statistics/dynamic_sampling.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/error.h"
#include "server/access/policy.h"
#include "server/catalog/redeclaration.h"
#include "server/statistics/location.h"
#include "statsstore/sketch/coarse.h"

namespace sextant::server {
namespace {

constexpr std::chrono::minutes kSampleLife{5};
// Failures are cached too, or an unreachable object store would make every query wait for it.
constexpr std::chrono::seconds kFailureLife{10};
constexpr size_t kMostSampledTables = 64;

bool needs_sample(const Table& table, const Options& options) {
  return !table.statistics && has_readable_location(table, options);
}

}  // namespace

std::optional<DynamicSampling::Sampled> DynamicSampling::recent(const Table& table) {
  const std::scoped_lock lock(mutex_);
  absl::erase_if(by_table_, [](const auto& entry) {
    return Clock::now() - entry.second.at > (entry.second.statistics ? kSampleLife : kFailureLife);
  });
  const auto found = by_table_.find(table.id);
  const bool usable =
      found != by_table_.end() && have_same_declaration(*found->second.table, table);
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

bool DynamicSampling::would_read(const PlanContext& context, const Options& options) {
  return std::ranges::any_of(context.builder.tables(), [&](const auto& table) {
    return needs_sample(*table, options) && !recent(*table);
  });
}

void DynamicSampling::prepare(const Caller& caller, PlanContext& context, Store& store,
                              const Options& options) {
  for (const std::shared_ptr<const Table>& table : context.builder.tables()) {
    if (!needs_sample(*table, options)) continue;
    std::optional<Sampled> found = recent(*table);
    if (!found) {
      found = {.table = table};
      try {
        found->statistics = std::make_shared<const TableStatistics>(
            Location(store, *table, options, context.check_cancelled).sample());
        found->coarse = std::make_shared<const TableStatistics>(coarsened(*found->statistics));
      } catch (const Error& error) {
        context.check_cancelled();
        found->failure = without_values(error);
      }
      found->at = Clock::now();
      keep(*table, *found);
    }
    if (!found->statistics) {
      context.warn(absl::StrCat("table \"", display_name(table->name),
                                "\" could not be sampled: ", found->failure));
      continue;
    }
    auto sampled = std::make_shared<Table>(*table);
    sampled->statistics = may(caller, kEstimateFromRows) ? found->statistics : found->coarse;
    context.sampled_tables.push_back(std::move(sampled));
  }
}

}  // namespace sextant::server
