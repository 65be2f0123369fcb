#pragma once

#include <cstddef>
#include <string>

#include "clients/proxy/session/advisor.h"
#include "clients/proxy/session/counters.h"
#include "clients/proxy/session/shape_book.h"

namespace sextant::proxy {

// What all sessions share. They run on one thread.
struct Shared {
  Advisor& advisor;
  Counters& counters;
  ShapeBook shapes;
  bool only_observes = false;
  size_t held_bytes = 0;  // see HeldResult
};

// The bytes that a session has yet to send.
struct Outbox {
  std::string to_client;
  std::string to_server;
};

}  // namespace sextant::proxy
