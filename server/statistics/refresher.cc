#include "server/statistics/refresher.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <random>
#include <thread>

#include "optimizer/estimate/time_coding.h"
#include "optimizer/types/ordering.h"
#include "server/access/policy.h"
#include "server/call.h"
#include "server/catalog/table_change.h"
#include "server/log.h"
#include "server/request.h"
#include "server/statistics/location.h"
#include "statsstore/ledger/ledger.h"

namespace sextant::server {
namespace {

using Seconds = std::chrono::duration<double>;

// An unchanged table's row count is stored again this often, so that no growth is predicted for it.
constexpr int64_t kConfirmationMicros = 10 * kMicrosPerMinute;
constexpr int kMostDoublings = 6;

bool has_time_column(const Table& table) {
  return std::ranges::any_of(std::views::iota(size_t{0}, table.columns.size()), [&](size_t i) {
    return TimeCoding::of(table.statistics->columns[i], table.columns[i].type).has_value();
  });
}

bool is_due(const Table& table, int64_t now) {
  return is_stale(table, now) ||
         Int128{now} - table.statistics->observed_at > max_statistics_age(table);
}

bool lacks_declared_group(const Table& table) {
  return std::ranges::any_of(table.statistics_policy.groups, [&](std::vector<Ordinal> group) {
    std::ranges::sort(group);
    return std::ranges::none_of(group,
                                [&](Ordinal i) { return table.columns[i].type == kOpaque; }) &&
           !std::ranges::contains(table.statistics->groups, group, &ColumnGroup::columns);
  });
}

}  // namespace

bool is_readable(const Table& table, const Options& options) {
  return table.kind == TableKind::Owned || has_readable_location(table, options);
}

Collected collect_statistics(StatisticsArea& area, const PlanContext& context, const Table& table,
                             const std::string& source) {
  if (table.kind == TableKind::Foreign) {
    return Location(area.store, table, area.options, context.check_cancelled)
        .collect(context.settings.now);
  }
  TableChange(area.tables, context, source).analyze(table);
  return {.files_read = static_cast<uint32_t>(table.files.size())};
}

void check_date(const Caller& caller, int64_t observed_at, int64_t now) {
  const int64_t present = may(caller, kDateAhead) ? now : std::min(now, current_micros());
  if (Int128{observed_at} - present > kClockSkewMicros) {
    throw Error(ErrorCode::InvalidArgument,
                "the statistics are dated over an hour in the future; check the clock, the time "
                "zone and the setting now");
  }
}

Collected collect_for(const Caller& caller, StatisticsArea& area, const PlanContext& context,
                      const Table& table, const std::string& source) {
  check_date(caller, context.settings.now, context.settings.now);
  try {
    // The table is looked up in the store, because `table` may come from the CoarseCatalog, whose
    // tables cannot be written back.
    const auto stored = area.store.snapshot().find(table.name).table;
    if (!stored || stored->id != table.id) {
      throw Error(ErrorCode::Aborted, absl::StrCat("\"", display_name(table.name),
                                                   "\" was dropped by another request"));
    }
    return collect_statistics(area, context, *stored, source);
  } catch (const Error& error) {
    if (may(caller, kReadValues)) throw;
    throw Error(error.code(), without_values(error));
  }
}

void report_count(Store& store, const Table& table, double rows, int64_t now) {
  const TableStatistics& statistics = *table.statistics;
  const RowReport last =
      statistics.report.value_or(RowReport{statistics.rows.value_or(0), statistics.observed_at});
  const bool due = has_time_column(table) && now - last.at > kConfirmationMicros;
  if (rows == last.rows && !due && !is_stale(table, now)) return;
  store.write([&](Transaction& transaction) {
    if (transaction.current(table)->statistics != table.statistics) return;
    put_count(store, transaction, table, {rows, now});
  });
}

class Refresher::State {
 public:
  State(StatisticsArea& area, WorkPool& writer_pool) : area_(area), writer_pool_(writer_pool) {
    running_.caller.roles = kAdminRole;
    wait();
    thread_ = std::jthread([this] { events_.run(); });
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    running_.cancel();
    events_.stop();
  }

 private:
  struct Failures {
    int count = 0;
    int rounds_to_skip = 0;
  };

  // Schedules the next round. The delay varies, so that servers that started together do not all
  // read at once.
  void wait() {
    const double jitter = std::uniform_real_distribution(0.75, 1.25)(random_);
    timer_.expires_after(std::chrono::duration_cast<Call::Clock::duration>(
        Seconds(area_.options.refresh_seconds * jitter)));
    timer_.async_wait([this](boost::system::error_code /*cancelled*/) {
      run_round();
      wait();
    });
  }

  void run_round() {
    absl::flat_hash_map<uint64_t, Failures> still_failing;
    area_.store.snapshot().for_each([&](const Relation& relation) {
      if (!relation.table || events_.stopped()) return;
      const auto earlier = failing_.find(relation.table->id);
      Failures failures = earlier != failing_.end() ? earlier->second : Failures{};
      if (failures.rounds_to_skip-- <= 0) {
        if (attempt_check(*relation.table)) return;
        ++failures.count;
        failures.rounds_to_skip = (1 << std::min(failures.count, kMostDoublings)) - 1;
      }
      still_failing[relation.table->id] = failures;
    });
    failing_ = std::move(still_failing);
  }

  bool attempt_check(const Table& known) {
    try {
      // Look the table up again, since the round may have begun long ago.
      const auto table = area_.store.snapshot().find(known.name).table;
      if (table &&
          (table->kind == TableKind::Owned ? check_owned(*table) : check_foreign(*table))) {
        area_.metrics.count_refresh("done");
        log(LogLevel::Info, "refreshed statistics", {{"table", display_name(known.name)}});
      }
      return true;
    } catch (const std::exception& failure) {
      if (events_.stopped()) return false;
      area_.metrics.count_refresh("failed");
      log(LogLevel::Warning, "cannot refresh statistics",
          {{"table", display_name(known.name)}, {"error", without_values(failure)}});
      return false;
    }
  }

  // This and check_foreign() give whether they collected statistics.
  bool check_owned(const Table& table) {
    const int64_t now = current_micros();
    if (table.files.empty()) return false;
    if (table.statistics && !is_due(table, now) && !lacks_declared_group(table)) {
      report_count(area_.store, table, static_cast<double>(count_rows(table.files)), now);
      return false;
    }
    std::packaged_task<void()> analyze([&] {
      const auto current = area_.store.snapshot().find(table.name).table;
      if (!current || current->id != table.id) return;
      PlanContext context(area_.planner.inputs_for(running_, {.now = current_micros()}));
      collect_statistics(area_, context, *current, "refresh");
    });
    std::future<void> done = analyze.get_future();
    writer_pool_.post(std::move(analyze));
    done.get();
    return true;
  }

  bool check_foreign(const Table& table) {
    if (!has_readable_location(table, area_.options)) return false;
    const int64_t now = current_micros();
    const Location location(area_.store, table, area_.options, [this] { running_.check(); });
    const double changed = location.changed_share();
    if (changed == 0 || (changed <= kStaleAfterFraction && !is_due(table, now))) {
      if (const std::optional<double> rows = location.count_rows()) {
        report_count(area_.store, table, *rows, now);
        return false;
      }
    }
    location.collect(now);
    return true;
  }

  StatisticsArea& area_;
  WorkPool& writer_pool_;
  Call running_;
  absl::flat_hash_map<uint64_t, Failures> failing_;
  std::minstd_rand random_{std::random_device{}()};
  boost::asio::io_context events_;
  boost::asio::steady_timer timer_{events_};
  std::jthread thread_;
};

Refresher::Refresher(StatisticsArea& area, WorkPool& writer_pool)
    : state_(std::make_unique<State>(area, writer_pool)) {}
Refresher::~Refresher() = default;

}  // namespace sextant::server
