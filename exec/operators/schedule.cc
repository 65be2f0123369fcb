#include "exec/operators/schedule.h"

#include <utility>

#include "exec/operators/builder.h"
#include "exec/operators/exchange.h"

namespace sextant::exec {
namespace {

using FragmentItems = std::vector<std::vector<ScheduleItem>>;  // a list for each instance

void send_to_client(Builder& builder, Stream stream, ResultStream& result) {
  Positions positions;
  for (const ResultColumn& column : builder.context().plan().result) {
    positions.push_back(position_in(stream.layout, column.column));
  }
  builder.drain(std::move(stream),
                {0, [&result, positions] { return result.make_writer(positions); }});
}

// Appends a fragment's steps: the first step of every instance, then the second of every instance,
// and so on. A fragment that it depends on is inserted where it is first needed.
void interleave(std::vector<FragmentItems>& fragments, uint32_t fragment,
                std::vector<std::unique_ptr<Step>>& steps) {
  FragmentItems instances = std::exchange(fragments[fragment], {});
  if (instances.empty()) return;
  for (size_t i = 0; i < instances.front().size(); ++i) {
    if (const auto* dependency = std::get_if<Dependency>(&instances.front()[i])) {
      interleave(fragments, dependency->fragment, steps);
      continue;
    }
    for (std::vector<ScheduleItem>& items : instances) {
      steps.push_back(std::get<std::unique_ptr<Step>>(std::move(items[i])));
    }
  }
}

}  // namespace

std::vector<std::unique_ptr<Step>> schedule(QueryContext& context, ResultStream& result) {
  const PhysicalPlan& plan = context.plan();
  const auto exchanges = std::make_shared<Exchanges>();
  std::vector<FragmentItems> fragments;
  for (const Fragment& fragment : plan.fragments) {
    FragmentItems& items = fragments.emplace_back();
    for (uint32_t instance = 0; instance < fragment.instances; ++instance) {
      Builder builder(context, exchanges, instance, fragment.instances);
      Stream stream = builder.build(*fragment.root);
      if (&fragment == &plan.fragments.back()) {
        send_to_client(builder, std::move(stream), result);
      } else {
        exchanges->send(builder, fragment, std::move(stream));
      }
      items.push_back(builder.take_items());
    }
  }
  std::vector<std::unique_ptr<Step>> steps;
  interleave(fragments, plan.fragments.back().id, steps);
  steps.push_back(result.make_flush_step());
  return steps;
}

}  // namespace sextant::exec
