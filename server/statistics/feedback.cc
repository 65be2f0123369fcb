#include "server/statistics/feedback.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include <absl/strings/numbers.h>
#include "optimizer/estimate/estimate.h"
#include "optimizer/types/error.h"
#include "server/access/policy.h"
#include "sextant/store/v1/history.pb.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {
namespace {

constexpr std::string_view kCountPrefix = "rows/";
constexpr size_t kFingerprintDigits = 16;

// `reporter` is empty for the counts that callers share.
std::string key_of_count(uint64_t fingerprint, std::string_view reporter) {
  return absl::StrCat(kCountPrefix, absl::Hex(fingerprint, absl::kZeroPad16), reporter);
}

using RowsByNode = absl::flat_hash_map<uint32_t, double>;

// Returns the nodes whose counts may be incomplete, because a join with one empty input need not
// run its other input. A plan lists each node after its inputs, so the reverse order is top-down.
absl::flat_hash_set<uint32_t> skipped_nodes(const v1::PlanResponse& plan, const RowsByNode& rows) {
  const auto is_empty = [&](uint32_t id) { return rows.contains(id) && rows.at(id) == 0; };
  absl::flat_hash_set<uint32_t> skipped;
  for (const v1::Fragment& fragment : std::views::reverse(plan.fragments())) {
    for (const v1::Node& node : std::views::reverse(fragment.nodes())) {
      if (skipped.contains(node.id())) {
        skipped.insert(node.inputs().begin(), node.inputs().end());
      } else if (node.has_join() && node.inputs_size() == 2) {
        if (is_empty(node.inputs(0))) skipped.insert(node.inputs(1));
        if (is_empty(node.inputs(1))) skipped.insert(node.inputs(0));
      }
    }
  }
  return skipped;
}

}  // namespace

Feedback::Feedback(HistoryFile& file) : file_(file) {
  std::map<std::string, std::pair<LearnedRows, absl::flat_hash_map<uint64_t, uint64_t>>> stored;
  store::v1::LearnedCount count;
  file_.scan(kCountPrefix, [&](std::string_view key, std::string_view record) {
    key.remove_prefix(kCountPrefix.size());
    uint64_t fingerprint = 0;
    if (key.size() < kFingerprintDigits || !count.ParseFromString(record) ||
        !absl::SimpleHexAtoi(key.substr(0, kFingerprintDigits), &fingerprint))
      return;
    auto& [rows, reported_in] = stored[std::string(key.substr(kFingerprintDigits))];
    rows[fingerprint] = count.rows();
    reported_in[fingerprint] = count.report();
  });
  for (auto& [reporter, counts] : stored)
    (reporter.empty() ? all_ : by_reporter_[reporter])
        .restore(counts.first, std::move(counts.second));
}

Feedback::Counts& Feedback::own_counts(const Caller& caller) const {
  const std::scoped_lock lock(mutex_);
  return by_reporter_[caller.name];
}

std::shared_ptr<const LearnedRows> Feedback::learned_for(const Caller& caller) const {
  return (may(caller, kEstimateFromRows) ? all_ : own_counts(caller)).learned();
}

uint32_t Feedback::learn(const v1::PlanResponse& plan, const RowsByNode& rows, Metrics& metrics,
                         const Caller* reporter) {
  absl::flat_hash_map<uint32_t, const v1::Node*> nodes;
  for (const v1::Fragment& fragment : plan.fragments()) {
    for (const v1::Node& node : fragment.nodes()) nodes[node.id()] = &node;
  }
  for (const auto& [id, count] : rows) {
    if (!nodes.contains(id))
      throw Error(ErrorCode::InvalidArgument, absl::StrCat("the plan has no node ", id));
    if (!(count >= 0 && count <= kMostRows)) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("node ", id, " cannot have given ", count, " rows"));
    }
  }
  const absl::flat_hash_set<uint32_t> skipped = skipped_nodes(plan, rows);
  std::vector<std::pair<uint64_t, double>> counts;
  absl::flat_hash_set<uint64_t> seen;
  for (const v1::Fragment& fragment : plan.fragments()) {
    for (const v1::Node& node : fragment.nodes()) {
      if (node.fingerprint() == 0 || !rows.contains(node.id()) || skipped.contains(node.id()) ||
          !seen.insert(node.fingerprint()).second) {
        continue;
      }
      counts.emplace_back(node.fingerprint(), rows.at(node.id()));
      const double ratio = std::max(1.0, counts.back().second) / std::max(1.0, node.rows());
      if (std::isnormal(ratio)) metrics.observe_q_error(std::max(ratio, 1 / ratio));
    }
  }
  if (counts.empty()) return 0;
  all_.keep(counts, "", file_);
  if (reporter != nullptr && !may(*reporter, kEstimateFromRows))
    own_counts(*reporter).keep(counts, reporter->name, file_);
  return counts.size();
}

void Feedback::Counts::restore(const LearnedRows& rows,
                               absl::flat_hash_map<uint64_t, uint64_t> reported_in) {
  reported_in_ = std::move(reported_in);
  reports_ = std::ranges::max(reported_in_ | std::views::values);
  learned_.store(std::make_shared<const LearnedRows>(rows));
}

void Feedback::Counts::keep(std::span<const std::pair<uint64_t, double>> counts,
                            std::string_view reporter, HistoryFile& file) {
  const std::scoped_lock lock(mutex_);
  std::vector<HistoryFile::Change> changes;
  store::v1::LearnedCount count;
  const std::shared_ptr<const LearnedRows> before = learned_.load();
  auto after = std::make_shared<LearnedRows>(before ? *before : LearnedRows{});
  for (const auto& [fingerprint, rows] : counts) {
    (*after)[fingerprint] = rows;
    reported_in_[fingerprint] = ++reports_;
    count.set_rows(rows);
    count.set_report(reports_);
    changes.push_back({key_of_count(fingerprint, reporter), count.SerializeAsString()});
  }
  if (after->size() > kMostCounts) {
    // A tenth of the counts is evicted at once, so that few reports bear the cost of eviction.
    auto ages = reported_in_ | std::views::values | std::ranges::to<std::vector>();
    const auto cut = ages.end() - (kMostCounts * 9 / 10);
    std::ranges::nth_element(ages, cut);
    for (const auto& [fingerprint, report] : reported_in_) {
      if (report < *cut) changes.push_back({key_of_count(fingerprint, reporter)});
    }
    absl::erase_if(reported_in_, [&](const auto& entry) { return entry.second < *cut; });
    absl::erase_if(*after, [&](const auto& entry) { return !reported_in_.contains(entry.first); });
  }
  learned_.store(std::move(after));
  file.write(changes);  // under the lock, so that the file gets reports in the order of memory
}

}  // namespace sextant::server
