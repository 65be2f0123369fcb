#include "clients/proxy/daemon/metrics.h"

#include <absl/strings/str_cat.h>
#include <prometheus/collectable.h>
#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>

#include <optional>

#include "optimizer/types/error.h"
#include "server/log.h"
#include "server/rpc/listener.h"

namespace sextant::proxy {
namespace {

using prometheus::MetricFamily;

struct Series {
  const Counters::Count& count;
  std::string label;  // the label's value, or empty if there is no label
};

MetricFamily family(const std::string& name, const char* help, const char* label,
                    std::initializer_list<Series> all) {
  const auto type =
      name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
  MetricFamily result{"sextant_proxy_" + name, help, type};
  for (const Series& series : all) {
    prometheus::ClientMetric& metric = result.metric.emplace_back();
    metric.counter.value = metric.gauge.value = static_cast<double>(series.count);
    if (!series.label.empty()) metric.label.push_back({label, series.label});
  }
  return result;
}

class Page final : public prometheus::Collectable {
 public:
  explicit Page(const Counters& counters) : counters_(counters) {}

  std::vector<MetricFamily> Collect() const override {
    const Counters& c = counters_;
    return {
        family("connections", "Client connections that are open", "", {{c.open_connections}}),
        family("connections_total", "Client connections accepted since the proxy started", "",
               {{c.connections}}),
        family("refused_connections_total", "Connections that the proxy ended with an error", "",
               {{c.refused_connections}}),
        family("statements_total",
               "Simple queries and executions of prepared statements that clients sent", "",
               {{c.statements}}),
        family("forms_total",
               "Statements that were answered by one of Sextant's forms instead of as written", "",
               {{c.forms}}),
        family("fallbacks_total",
               "Attempts to run a form of a query that were abandoned for another form, by cause",
               "cause",
               {{c.stopped_at_cap, "cap"}, {c.failed_guards, "guard"}, {c.failed_forms, "error"}}),
        family("plans_total", "Plan requests to the Sextant server, by outcome", "outcome",
               {{c.plans, "planned"},
                {c.refused_plans, "refused"},
                {c.unanswered_plans, "unanswered"}}),
        family("imported_tables_total", "Table declarations imported from PostgreSQL", "",
               {{c.imported_tables}}),
        family("import_failures_total", "Failed steps of imports from PostgreSQL", "",
               {{c.failed_imports}}),
    };
  }

 private:
  const Counters& counters_;
};

}  // namespace

std::shared_ptr<void> serve_metrics(const std::string& address, const Counters& counters) {
  struct Endpoint {
    std::shared_ptr<Page> page;
    std::optional<prometheus::Exposer> exposer;
  };
  const std::string host = server::host_of(address);
  const auto endpoint = std::make_shared<Endpoint>(std::make_shared<Page>(counters));
  try {
    endpoint->exposer.emplace(address);
  } catch (const std::exception&) {
    throw Error(ErrorCode::Unavailable,
                absl::StrCat("cannot serve metrics on ", address,
                             ": the port is in use, or the address is not this machine's"));
  }
  endpoint->exposer->RegisterCollectable(endpoint->page);
  server::log(server::LogLevel::Info,
              absl::StrCat("metrics at http://", host, ":",
                           endpoint->exposer->GetListeningPorts().at(0), "/metrics"));
  return endpoint;
}

}  // namespace sextant::proxy
