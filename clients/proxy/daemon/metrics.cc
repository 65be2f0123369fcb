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
        family("connections", "Clients that are connected", "", {{c.open_connections}}),
        family("connections_total", "Clients that have connected", "", {{c.connections}}),
        family("refused_connections_total", "Connections that the proxy ended with an error", "",
               {{c.refused_connections}}),
        family("statements_total", "Queries and executions that clients sent", "",
               {{c.statements}}),
        family("forms_total", "Statements that Sextant's form answered", "", {{c.forms}}),
        family("fallbacks_total", "Starts of a query that gave way to another", "cause",
               {{c.stopped_at_cap, "cap"}, {c.failed_guards, "guard"}, {c.failed_forms, "error"}}),
        family("plans_total", "Calls for a plan", "outcome",
               {{c.plans, "planned"},
                {c.refused_plans, "refused"},
                {c.unanswered_plans, "unanswered"}}),
        family("imported_tables_total", "Declarations that were imported", "",
               {{c.imported_tables}}),
        family("import_failures_total", "Steps of an import that failed", "", {{c.failed_imports}}),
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
