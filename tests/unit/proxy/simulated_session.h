#pragma once

#include <deque>
#include <functional>
#include <random>
#include <string>
#include <string_view>

#include "clients/proxy/session/relay.h"

namespace sextant::proxy {

// A Relay between a test and stand-ins for PostgreSQL and Sextant, which fail at random.
class SimulatedSession final : public Advisor {
 public:
  explicit SimulatedSession(uint32_t seed);

  // Sends the bytes in random pieces, and gives all that the client gets until nothing moves.
  // Throws FatalError.
  std::string exchange(std::string_view bytes);

  Relay& relay() { return relay_; }
  const Shared& shared() const { return shared_; }

  bool is_available() override { return !happens(20); }
  void plan(v1::PlanRequest request, double query_seconds,
            std::function<void(Answer)> done) override;
  void report(v1::ReportRunRequest, std::function<void(const v1::ReportRunResponse&)>) override {}
  void observe(uint64_t, double, const std::function<v1::PlanRequest()>& request) override {
    request();
  }
  void doubt_catalog() override {}
  uint64_t catalog_generation() const override { return 0; }

 private:
  bool happens(uint32_t one_in) { return random_() % one_in == 0; }
  std::string_view some_of(std::string_view& bytes);
  std::string respond(char request);

  std::mt19937 random_;
  Counters counters_{};
  Shared shared_{*this, counters_, ShapeBook(*this, /*always_asks=*/true)};
  Outbox outbox_;
  Relay relay_{shared_, outbox_, /*may_plan=*/true, [this] { relay_.resume(); }};
  std::deque<std::function<void()>> answers_;
  Splitter requests_{Sender::Client};
  char status_ = 'I';
  bool skips_ = false;
};

}  // namespace sextant::proxy
