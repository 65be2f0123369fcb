#include "server/statistics/statistics_calls.h"

#include <absl/strings/str_cat.h>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/wire/statistics_message.h"
#include "optimizer/wire/value_message.h"
#include "server/access/policy.h"
#include "server/request.h"
#include "server/statistics/refresher.h"
#include "statsstore/ledger/ledger.h"

namespace sextant::server {
namespace {

PushMode read_push_mode(v1::PushStatisticsRequest::Mode mode) {
  switch (mode) {
    case v1::PushStatisticsRequest::MODE_UNSPECIFIED:
    case v1::PushStatisticsRequest::MODE_REPLACE: return PushMode::Replace;
    case v1::PushStatisticsRequest::MODE_APPEND: return PushMode::Append;
    case v1::PushStatisticsRequest::MODE_DROP: return PushMode::Drop;
    default: throw Error(ErrorCode::InvalidArgument, absl::StrCat("there is no mode ", mode));
  }
}

}  // namespace

void answer(StatisticsArea& area, const Call& call, const v1::PushStatisticsRequest& request,
            v1::PushStatisticsResponse& response) {
  const auto table = table_named(area.store.snapshot(), request.table());
  Push push{read_push_mode(request.mode()), request.partition(), request.idempotency_key(),
            read_statistics(request.statistics(), *table), request.source_version()};
  if (push.statistics.source.empty()) push.statistics.source = "a push";
  response.set_catalog_version(area.store.write([&](Transaction& transaction) {
    // The clock is read inside the transaction, so that a push without a time of its own is never
    // dated before one that committed earlier.
    const int64_t now = read_settings(request.settings()).now;
    if (!request.statistics().has_observed_at()) push.statistics.observed_at = now;
    check_date(call.caller, push.statistics.observed_at, now);
    const PushOutcome outcome =
        apply_push(area.store, transaction, *table, std::move(push), current_micros());
    response.set_outcome(wire_enum<v1::PushStatisticsResponse::Outcome>(outcome));
  }));
}

void answer(StatisticsArea& area, const Call& call, const v1::CheckSourceRequest& request,
            v1::CheckSourceResponse& response) {
  if (request.failed()) {
    area.metrics.count_refresh("failed");
    return;
  }
  const auto table = table_named(area.store.snapshot(), request.table());
  const int64_t now = read_settings(request.settings()).now;
  check_date(call.caller, now, now);
  if (table->statistics) {
    response.set_source_version(source_version_of(area.store, *table));
    response.set_rows(table->statistics->rows.value_or(0));
    response.set_stale(is_stale(*table, now));
  }
  if (!request.source_version().empty() && request.source_version() == response.source_version()) {
    const std::optional<RowReport>& count = table->statistics->report;
    report_count(area.store, *table, count ? count->rows : response.rows(), now);
    return;
  }
  for (const PartEntry& part : list_parts(area.store, *table).parts)
    (*response.mutable_stamps())[part.name] = part.stamp;
}

void answer(StatisticsArea& area, const Call& call, const v1::PushPartsRequest& request,
            v1::PushPartsResponse& response) {
  const auto table = table_named(area.store.snapshot(), request.table());
  const int64_t now = read_settings(request.settings()).now;
  check_date(call.caller, now, now);
  std::vector<PartSummary> parts;
  for (const v1::PushPartsRequest::Part& part : request.parts()) {
    parts.push_back({part.name(), part.stamp(), read_statistics(part.statistics(), *table),
                     part.extended_stamp()});
    parts.back().statistics.observed_at = now;
  }
  if (!parts.empty()) {
    area.store.write([&](Transaction& transaction) {
      put_parts(area.store, transaction, *table, std::move(parts));
    });
  }
  if (request.has_ending()) {
    const v1::PushPartsRequest::Ending& ending = request.ending();
    area.store.write([&](Transaction& transaction) {
      finish_parts(area.store, transaction, *table,
                   {ending.stamps().begin(), ending.stamps().end()}, ending.source_version(), now);
    });
    area.metrics.count_refresh("done");
  }
  response.set_catalog_version(area.store.snapshot().version());
}

void answer(StatisticsArea& area, const Call& call, const v1::GetStatisticsRequest& request,
            v1::GetStatisticsResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  const auto table = table_named(catalog, request.table());
  const int64_t now = read_settings(request.settings()).now;
  response.set_catalog_version(catalog.version());
  if (!table->statistics) return;

  TableStatistics statistics = *table->statistics;
  if (statistics.sample) response.set_sample_rows(statistics.sample->size);
  if (!request.with_sample()) statistics.sample = nullptr;
  const bool sees_values = may(call.caller, kReadValues);
  if (!sees_values) remove_values(statistics);
  response.set_values_left_out(!sees_values);
  write_statistics(statistics, *table, *response.mutable_statistics());
  if (const std::optional<RowReport> report = latest_count(*table, now)) {
    response.set_reported_rows(report->rows);
    write_moment(report->at, *response.mutable_reported_at());
  }
  response.set_stale(is_stale(*table, now));
  response.set_source_version(source_version_of(area.store, *table));
  if (!sees_values) return;  // partition names often contain users' values
  for (const PartEntry& part : list_parts(area.store, *table).parts) {
    if (part.name.empty()) continue;
    auto& partition = *response.add_partitions();
    partition.set_name(part.name);
    partition.set_rows(part.rows);
    write_moment(part.observed_at, *partition.mutable_observed_at());
  }
}

void answer(StatisticsArea& area, const Call& call, const v1::RefreshStatisticsRequest& request,
            v1::RefreshStatisticsResponse& response) {
  const auto table = table_named(area.store.snapshot(), request.table());
  PlanContext context(area.planner.inputs_for(call, read_settings(request.settings())));
  const Collected collected = collect_for(call.caller, area, context, *table, "refresh");
  response.set_files_read(collected.files_read);
  response.mutable_warnings()->Assign(collected.warnings.begin(), collected.warnings.end());
  response.set_catalog_version(area.store.snapshot().version());
}

void answer(StatisticsArea& area, const Call& call, const v1::ReportRowsRequest& request,
            v1::ReportRowsResponse& response) {
  response.set_learned(area.feedback.learn(
      request.plan(), {request.rows().begin(), request.rows().end()}, area.metrics, &call.caller));
}

}  // namespace sextant::server
