#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <functional>
#include "exec/data/budget_meter.h"
#include "exec/storage/formats/column_cast.h"
#include "exec/storage/formats/column_match.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/plan_context.h"
#include "server/call.h"
#include "server/catalog/table_change.h"
#include "server/statements/statements_area.h"
#include "sextant/v1/query.pb.h"

namespace sextant::server {

// Receives the messages of one Load call. Rows are written to data files as they arrive, without
// blocking other writes, and become part of the table only in finish().
class LoadReceiver {
 public:
  LoadReceiver(StatementsArea& area, const Call& call)
      : area_(area),
        check_cancelled_([&call] { call.check(); }),
        meter_(area.executor.memory(), check_cancelled_) {}

  void take(v1::LoadRequest& request);
  void finish(v1::LoadResponse& response);

 private:
  void start(const v1::LoadRequest& request, const std::vector<Column>& given);
  void widen_columns();
  void add(const Batch& rows);
  std::span<const Vector> evaluate_defaults(size_t rows);
  std::shared_ptr<const Table> current_table() const;

  StatementsArea& area_;
  std::function<void()> check_cancelled_;
  std::unique_ptr<PlanContext> context_;  // set by the first message
  exec::BudgetMeter meter_;               // meters the evaluation of defaults
  Table table_;                           // has no id if the load creates it
  std::vector<Column> stored_;            // the table's columns before any was widened
  bool widens_ = false;
  std::vector<Column> given_;
  ColumnMatch match_;
  std::vector<ColumnCast> casts_;  // one for each matched column
  std::vector<Ordinal> defaulted_;
  std::optional<Evaluator> defaults_;
  std::optional<TableAppend> append_;
  bool complete_ = false;
};

}  // namespace sextant::server
