#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "clients/proxy/daemon/remote_catalog.h"
#include "clients/proxy/session/advisor.h"
#include "clients/proxy/session/counters.h"

namespace sextant::proxy {

// Keeps Sextant's copy of PostgreSQL's catalog and statistics fresh, on a thread of its own. Each
// round surveys the catalog, and imports only what has changed. To limit its load on PostgreSQL, it
// pauses for as long as it has worked.
class Importer {
 public:
  // Throws ReadError if PostgreSQL cannot be reached.
  Importer(const Options& options, Channel channel, Counters& counters);

  const UpstreamAddress& upstream() const { return upstream_; }
  // Sextant's name for the database.
  const std::string& database() const { return database_; }

  void await_first_round(Clock::duration patience);
  // Starts the next round soon.
  void hasten();
  // A counter that rises whenever an import changes anything.
  uint64_t generation() const { return generation_; }

 private:
  // A table as it was when it was imported.
  struct Imported {
    v1::Table table;
    std::string definition;
    std::optional<Survey::Relation> measured;
    Clock::time_point measured_at;
    Clock::time_point retry_at;
    // The delay before the table may be measured again. It doubles each time for a table whose rows
    // change while their count does not, and for one that cannot be read.
    Clock::duration pause{};

    Clock::duration lengthen_pause();
  };

  void run(const std::stop_token& stop);
  void import_changes(const std::stop_token& stop);
  size_t declare_changed(const Survey& survey, const std::stop_token& stop);
  bool measure_if_changed(Imported& imported, const Survey::Relation& now);
  bool survives(std::string_view subject, const std::function<void()>& step);
  void rest(const std::stop_token& stop, Clock::duration time, bool may_be_hastened);

  const Options& options_;
  Counters& counters_;
  Reader reader_;
  UpstreamAddress upstream_;
  std::string database_;
  RemoteCatalog catalog_;
  std::map<TableName, Imported> imported_;
  std::string functions_;
  std::atomic<uint64_t> generation_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_hastened_ = false;
  bool has_ended_round_ = false;
  std::jthread thread_;
};

}  // namespace sextant::proxy
