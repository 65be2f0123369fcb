#pragma once

#include "server/history/tickets.h"
#include "server/metrics.h"
#include "statsstore/history/shape_store.h"

namespace sextant::server {

// What the calls of the History service use. The Plan call takes its advice from the same parts.
struct HistoryArea {
  ShapeStore& shapes;
  Tickets& tickets;
  Metrics& metrics;
};

}  // namespace sextant::server
