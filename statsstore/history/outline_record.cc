#include "statsstore/history/outline_record.h"

#include <utility>

#include "sextant/store/v1/history.pb.h"

namespace sextant {

std::string encode_outline(const Outline& outline) {
  store::v1::Outline record;
  record.set_as_written(outline.as_written);
  record.set_pinned(outline.is_pinned);
  record.set_restricted(outline.is_restricted);
  record.mutable_choices()->Assign(outline.choices.begin(), outline.choices.end());
  store::v1::Outline::Graph* graph = nullptr;
  for (const OutlinedJoin& join : outline.joins) {
    if (graph == nullptr || graph->place() != join.graph) graph = record.add_graphs();
    graph->set_place(join.graph);
    graph->add_inputs(join.probing);
    graph->add_inputs(join.built);
    graph->add_ways((2U * std::to_underlying(join.way)) + (join.broadcasts ? 1 : 0));
  }
  // An empty record stands for the original query, so any other outline must encode to some bytes.
  if (record.ByteSizeLong() == 0) record.add_graphs();
  return record.SerializeAsString();
}

Outline decode_outline(std::string_view bytes) {
  store::v1::Outline record;
  if (!record.ParseFromString(bytes)) return {};
  Outline outline{record.as_written(), record.pinned(), record.restricted(),
                  std::vector(record.choices().begin(), record.choices().end())};
  for (const store::v1::Outline::Graph& graph : record.graphs()) {
    for (int i = 0; i < std::min(graph.ways_size(), graph.inputs_size() / 2); ++i) {
      outline.joins.push_back({graph.place(), graph.inputs(2 * i), graph.inputs((2 * i) + 1),
                               static_cast<JoinWay>(graph.ways(i) / 2), graph.ways(i) % 2 == 1});
    }
  }
  return outline;
}

}  // namespace sextant
