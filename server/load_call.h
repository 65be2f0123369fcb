#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/storage/formats/column_cast.h"
#include "exec/storage/formats/column_match.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/plan_context.h"
#include "server/call.h"
#include "server/table_change.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

// One Load call. Its rows are written as they come, while other writes go on, and join the table
// only in finish().
class LoadReceiver {
 public:
  LoadReceiver(Backend& backend, const Call& call)
      : backend_(backend), context_{.check_cancelled = [&call] { call.check(); }} {}

  void take(v1::LoadRequest& request);
  void finish(v1::LoadResponse& response);

 private:
  void start(const v1::LoadRequest& request, const std::vector<Column>& given);
  void add(const Batch& rows);
  std::shared_ptr<const Table> current_table() const;

  Backend& backend_;
  PlanContext context_;
  Table table_;  // with no id if it is to be made
  std::vector<Column> given_;
  ColumnMatch match_;
  std::vector<ColumnCast> casts_;  // for each match
  std::vector<Ordinal> defaulted_;
  std::optional<Evaluator> defaults_;
  std::optional<TableAppend> append_;
  bool complete_ = false;
};

}  // namespace sextant::server
