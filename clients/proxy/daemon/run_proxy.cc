#include "clients/proxy/daemon/run_proxy.h"

#include "clients/proxy/daemon/metrics.h"
#include "clients/proxy/daemon/remote_advisor.h"
#include "clients/proxy/network/listener.h"
#include "optimizer/catalog/settings.h"
#include "server/rpc/listener.h"

namespace sextant::proxy {

void run_proxy(const Options& options, const std::shared_ptr<grpc::Channel>& channel) {
  Settings settings;
  for (const auto& [name, value] : options.settings) settings.set(name, value);
  server::host_of(options.listen);  // refuses anything but HOST:PORT

  // These are declared before the listener because its sessions refer to them.
  Counters counters;
  std::optional<Shared> shared;
  Listener listener(options);
  const std::shared_ptr<void> metrics =
      options.metrics.empty() ? nullptr : serve_metrics(options.metrics, counters);
  Importer importer(options, channel, counters);
  RemoteAdvisor advisor(options, channel, importer, counters,
                        [&](std::function<void()> job) { listener.post(std::move(job)); });
  shared.emplace(advisor, counters, ShapeBook(advisor, settings.use_plan == PlanUse::Always),
                 options.observes);
  // A large catalog goes on being imported while the first queries pass through.
  importer.await_first_round(std::chrono::seconds(3));
  listener.run(*shared, importer.upstream());
}

}  // namespace sextant::proxy
