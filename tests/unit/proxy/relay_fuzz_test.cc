#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <vector>

#include "tests/unit/proxy/simulated_session.h"

namespace sextant::proxy {
namespace {

uint32_t fuzz_rounds() {
  const char* given = std::getenv("SEXTANT_FUZZ_ROUNDS");
  return given != nullptr ? std::stoul(given) : 3000;
}

// Gives requests that get one ReadyForQuery.
std::string random_requests(std::mt19937& random) {
  const auto any = [&](std::initializer_list<std::string_view> texts) {
    return *(texts.begin() + (random() % texts.size()));
  };
  const std::string_view sql =
      any({"SELECT a FROM t", "select $1 from t, u where x in (1, 'a') /* c */;", "BEGIN",
           "EXPLAIN (ANALYZE) SELECT * FROM t", "INSERT INTO t SELECT E'\\'' FROM u"});
  if (random() % 4 == 0) return Message(frontend::kQuery).text(sql).finish();
  std::string requests;
  do {
    const std::string_view name = any({"", "s"});
    std::string value(random() % 18, '\0');
    for (char& byte : value) byte = static_cast<char>(random() % 3 == 0 ? random() : 0);
    if (random() % 3 != 0) requests += write(frontend::Parse{name, sql});
    requests += write(frontend::Bind{name, name, {{static_cast<uint16_t>(random() % 2)}}, {value}});
    if (random() % 2 == 0)
      requests += write(frontend::kDescribe, frontend::Subject{frontend::Subject::kPortal, name});
    requests += write(frontend::Execute{name, static_cast<uint32_t>(random() % 2)});
  } while (random() % 4 == 0);
  return requests + Message(frontend::kSync).finish();
}

std::string types_of(std::string_view responses) {
  std::string types;
  while (const std::optional<Piece> piece = Splitter(Sender::Server).peek(responses)) {
    types += piece->type;
    responses.remove_prefix(piece->bytes.size());
  }
  return responses.empty() ? types : "a broken message";
}

TEST(RelayFuzz, WhateverFailsEachSyncIsAnsweredOnce) {
  uint64_t forms = 0;
  for (uint32_t seed = 0; seed < fuzz_rounds(); ++seed) {
    std::mt19937 random(seed);
    SimulatedSession session(seed);
    for (int round = 0; round < 4; ++round) {
      const std::string types = types_of(session.exchange(random_requests(random)));
      ASSERT_EQ(types.find(backend::kReady), types.size() - 1) << seed << ": " << types;
      ASSERT_LE(std::ranges::count(types, backend::kError), 1) << seed << ": " << types;
      ASSERT_FALSE(session.relay().has_work()) << seed;
      ASSERT_EQ(session.shared().held_bytes, 0) << seed;
    }
    forms += session.shared().counters.forms;
  }
  EXPECT_GT(forms, fuzz_rounds() / 10);
}

TEST(RelayFuzz, MutatedRequestsAreRelayedOrRefused) {
  uint32_t refusals = 0;
  for (uint32_t seed = 0; seed < fuzz_rounds(); ++seed) {
    std::mt19937 random(seed);
    std::string bytes = random_requests(random) + random_requests(random);
    for (uint32_t left = 1 + (random() % 3); left > 0; --left) {
      const size_t place = random() % bytes.size();
      const size_t removed = random() % 4 == 0 ? random() % 3 : 1;
      bytes.replace(place, removed, 1,
                    static_cast<char>(random() % 2 == 0 ? random() : random() % 4));
    }
    try {
      SimulatedSession(seed).exchange(bytes);
    } catch (const FatalError& error) {
      ASSERT_EQ(error.sqlstate(), sqlstate::kProtocolViolation) << seed;
      ++refusals;
    }
    EXPECT_THROW(frontend::read_startup(bytes + 'x'), FatalError) << seed;
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace sextant::proxy
