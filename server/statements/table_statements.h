#pragma once

#include <memory>

#include "optimizer/sql/statement.h"
#include "server/access/caller.h"
#include "server/statements/statements_area.h"
#include "server/statements/summary.h"

namespace sextant::server {

// The statements that write the rows of owned tables. The caller holds the locks of their
// write_targets().
class TableStatements {
 public:
  TableStatements(StatementsArea& area, const Caller& caller, std::shared_ptr<PlanContext> context)
      : area_(area), caller_(caller), context_(std::move(context)) {}

  Summary run(sql::CreateTable& create) const;
  Summary run(sql::Insert& insert) const;
  Summary run(sql::Delete& remove) const;
  Summary run(sql::Update& update) const;
  Summary run(sql::Truncate& truncate) const;
  Summary run(sql::Analyze& analyze) const;

  // Throws unless the table's existing rows satisfy the new declaration.
  void check(sql::AlterTable& alter) const;
  // Changes the columns by writing every row again.
  Summary rewrite(sql::AlterTable& alter) const;

 private:
  // Runs the query, and gives the number of rows that it produced.
  uint64_t execute(LogicalQuery query, const std::function<void(const Batch&)>& consume) const;

  StatementsArea& area_;
  const Caller& caller_;
  std::shared_ptr<PlanContext> context_;
};

}  // namespace sextant::server
