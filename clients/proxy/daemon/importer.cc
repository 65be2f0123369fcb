#include "clients/proxy/daemon/importer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "clients/proxy/daemon/table_statistics.h"
#include "server/log.h"
#include "sextant/catalog_sql.h"

namespace sextant::proxy {
namespace {

using namespace std::chrono_literals;
using server::LogLevel;

// A table's statistics are taken again once this fraction of its rows has changed.
constexpr double kChangedFraction = 0.2;

// Names the database as the Python client does, such as shop@1f2e3d4c.
std::string database_name(Reader& reader, const Options& options) {
  if (options.settings.contains("database")) return options.settings.at("database");
  const Reader::Row place = reader.rows(catalog_sql::kPlace).at(0);
  const std::string identity = absl::StrCat(*place[1], " ", *place[0]);
  return absl::StrCat(*place[0], "@",
                      absl::Hex(XXH32(identity.data(), identity.size(), 0), absl::kZeroPad8));
}

bool differ_much(double before, double now) {
  return std::abs(now - before) > kChangedFraction * std::max(before, 0.0);
}

}  // namespace

Importer::Importer(const Options& options, Channel channel, Counters& counters)
    : options_(options),
      counters_(counters),
      reader_(options.upstream),
      upstream_(reader_.address()),
      database_(database_name(reader_, options)),
      catalog_(std::move(channel), database_),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Importer::await_first_round(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return has_ended_round_; });
}

void Importer::hasten() {
  const std::scoped_lock lock(mutex_);
  is_hastened_ = true;
  changed_.notify_all();
}

void Importer::rest(const std::stop_token& stop, Clock::duration time, bool may_be_hastened) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, time, [&] { return may_be_hastened && is_hastened_; });
  is_hastened_ &= !may_be_hastened;
}

void Importer::run(const std::stop_token& stop) {
  constexpr Clock::duration kLeastRest = 200ms;
  const auto interval = std::chrono::duration_cast<Clock::duration>(
      std::chrono::duration<double>(options_.refresh_seconds));
  for (std::string last_fault; !stop.stop_requested();) {
    const Clock::time_point start = Clock::now();
    std::string fault;
    try {
      import_changes(stop);
    } catch (const std::exception& error) {
      ++counters_.failed_imports;
      fault = error.what();
      if (fault != last_fault) server::log(LogLevel::Warning, "cannot import", {{"cause", fault}});
    }
    last_fault = fault;
    {
      const std::scoped_lock lock(mutex_);
      has_ended_round_ = true;
      changed_.notify_all();
    }
    rest(stop, std::clamp<Clock::duration>(Clock::now() - start, kLeastRest, 5s), false);
    rest(stop, interval, true);
  }
}

void Importer::import_changes(const std::stop_token& stop) {
  const Survey survey = take_survey(reader_);
  std::set<TableName> listed;
  const bool knows_catalog =
      survives("the tables that have gone", [&] { listed = catalog_.prune(survey); });
  // Forget the tables that PostgreSQL has dropped, and those that the Sextant server has lost, so
  // that the latter are imported again.
  const size_t forgotten = std::erase_if(imported_, [&](const auto& entry) {
    return !survey.relations.contains(entry.first) ||
           (knows_catalog && entry.second.table.has_name() && !listed.contains(entry.first));
  });
  if (forgotten > 0 && imported_.empty()) functions_.clear();
  if (catalog_.has_dropped()) ++generation_;

  if (survey.functions != functions_) {
    const auto functions = reader_.messages<v1::EngineCatalog>(catalog_sql::kFunctions);
    survives("the functions", [&] { catalog_.declare(functions.at(0)); });
    functions_ = survey.functions;
    ++generation_;
  }
  const size_t declared = declare_changed(survey, stop);
  size_t measured = 0;
  for (auto& [name, imported] : imported_) {
    if (stop.stop_requested()) return;
    const Clock::time_point start = Clock::now();
    if (!imported.table.has_name() || !measure_if_changed(imported, survey.relations.at(name)))
      continue;
    ++measured;
    rest(stop, Clock::now() - start, false);
  }
  if (declared + measured == 0 && has_ended_round_) return;
  ++generation_;
  server::log(
      LogLevel::Info, "imported",
      {{"tables", static_cast<double>(declared)}, {"statistics", static_cast<double>(measured)}});
}

size_t Importer::declare_changed(const Survey& survey, const std::stop_token& stop) {
  constexpr size_t kTablesInQuery = 200;
  std::vector<std::string> changed;
  for (const auto& [name, relation] : survey.relations) {
    if (imported_[name].definition != relation.definition) changed.push_back(relation.oid);
  }
  size_t declared = 0;
  for (const auto oids : changed | std::views::chunk(kTablesInQuery)) {
    if (stop.stop_requested()) break;
    std::vector<v1::Table> tables;
    survives("some declarations", [&] {
      tables = reader_.messages<v1::Table>(
          catalog_sql::kTables, {std::nullopt, absl::StrCat("{", absl::StrJoin(oids, ","), "}")});
    });
    for (const v1::Table& table : tables) {
      const auto relation = survey.relations.find({table.name().schema(), table.name().name()});
      if (relation == survey.relations.end()) continue;  // renamed since the survey
      Imported fresh;
      survives(table.name().name(), [&] {
        fresh.table = catalog_.declare(table);
        ++counters_.imported_tables;
        ++declared;
      });
      fresh.definition = relation->second.definition;
      imported_[relation->first] = std::move(fresh);
    }
  }
  return declared;
}

Clock::duration Importer::Imported::lengthen_pause() {
  return pause = std::clamp<Clock::duration>(2 * pause, 1min, 1h);
}

bool Importer::measure_if_changed(Imported& imported, const Survey::Relation& now) {
  constexpr double kFewChanges = 100;
  if (Clock::now() < imported.retry_at) return false;
  if (imported.measured && !differ_much(imported.measured->rows, now.rows)) {
    const double changes = std::abs(now.changes - imported.measured->changes);
    if (changes < kFewChanges + (kChangedFraction * now.rows) ||
        Clock::now() < imported.measured_at + imported.pause)
      return false;
    imported.lengthen_pause();
  } else if (!imported.measured) {
    // The server's statistics may still be good. They may come from an earlier run of the proxy, or
    // from another client's full scan.
    const std::optional<double> rows = catalog_.rows_of(imported.table);
    if (rows && !differ_much(*rows, now.rows)) {
      imported.measured = now;
      return false;
    }
  }
  bool has_pushed = false;
  const bool has_worked = survives(imported.table.name().name(), [&] {
    const auto statistics = read_table_statistics(reader_, imported.table, now.can_be_sampled);
    if (statistics) catalog_.push(imported.table, *statistics);
    has_pushed = statistics.has_value();
  });
  imported.measured_at = Clock::now();
  if (has_worked) {
    imported.measured = now;
  } else {
    imported.retry_at = imported.measured_at + imported.lengthen_pause();
  }
  return has_pushed;
}

// Runs one step of an import, and returns whether it succeeded. A failed step is logged and
// skipped. A lost connection to PostgreSQL or Sextant is rethrown, which ends the round.
bool Importer::survives(std::string_view subject, const std::function<void()>& step) {
  std::string cause;
  try {
    step();
    return true;
  } catch (const CallError& error) {
    if (!is_refusal(error.status)) throw;
    cause = error.what();
  } catch (const ReadError& error) {
    if (!reader_.is_connected()) throw;
    cause = error.what();
  }
  ++counters_.failed_imports;
  server::log(LogLevel::Warning, "cannot import", {{"what", subject}, {"cause", cause}});
  return false;
}

}  // namespace sextant::proxy
