#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "clients/proxy/protocol/frontend.h"
#include "clients/proxy/session/prepared.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::proxy {

// A client's request to run one statement: a simple Query, or a Bind with its Execute and Sync.
struct ClientQuery {
  Statement statement;
  uint64_t shape = 0;     // the statement's shape, hashed with the user and search path
  std::string bind_body;  // empty for a simple Query
  bool wants_description = true;
  uint32_t most_rows = 0;  // 0 means all

  bool is_simple() const { return bind_body.empty(); }
  bool is_explain() const { return statement.glance.explained_at > 0; }
  frontend::Bind bind() const;

  // `types` are those of its parameters, as far as they are known.
  v1::PlanRequest plan_request(std::string_view search_path,
                               std::span<const frontend::TypeOid> types) const;
};

}  // namespace sextant::proxy
