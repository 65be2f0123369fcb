#include "server/statements/execute.h"

#include <algorithm>
#include <optional>

#include "optimizer/sql/statements/bind.h"
#include "server/access/policy.h"
#include "server/planning/stages.h"
#include "server/request.h"
#include "server/statements/read_statement.h"
#include "server/statements/write_statement.h"

namespace sextant::server {
namespace {

using Stream = std::shared_ptr<ResponseStream>;

// Runs `work` on the pool. `work` must either throw, or ensure that the stream gets finished.
void continue_on(WorkPool& pool, const Stream& stream, const std::function<void()>& work) {
  const auto task = [stream, work] {
    const std::exception_ptr failure = attempt([&] {
      stream->call().check();
      try {
        work();
      } catch (const StartAgainOn& other) {
        continue_on(*other.pool, stream, work);
      }
    });
    if (failure) stream->finish(failure);
  };
  if (const std::exception_ptr refusal = attempt([&] { pool.post(task); })) stream->finish(refusal);
}

std::shared_ptr<PlanContext> context_for(StatementsArea& area, const v1::ExecuteRequest& request,
                                         const Stream& stream) {
  // The context's snapshot may be the last to hold a replaced data file, which can then be removed.
  const auto release = [&files = area.tables.files](const PlanContext* context) {
    delete context;
    files.sweep();
  };
  return {
      new PlanContext(area.planner.inputs_for(stream->call(), read_settings(request.settings()))),
      release};
}

// The statement has to be bound to find which locks it needs. If the catalog has changed by the
// time those locks are held, the statement is bound again, so that it sees the earlier writes.
Summary bind_and_write(StatementsArea& area, const v1::ExecuteRequest& request,
                       const sql::ParsedStatement& parsed, const Stream& stream) {
  std::optional<WriteLocks::Lock> lock;
  for (;;) {
    const std::shared_ptr<PlanContext> context = context_for(area, request, stream);
    sql::Statement statement =
        sql::bind_statement(*context, parsed, read_parameters(request.parameters()));
    if (WriteTargets targets = write_targets(statement); !lock || lock->targets() != targets) {
      lock.emplace(area.tables.write_locks, std::move(targets), context->check_cancelled);
      if (area.store.snapshot().version() != context->catalog.version()) continue;
    }
    return run_write(area, stream->call().caller, context, std::move(statement));
  }
}

void read_or_hand_over(StatementsArea& area, const v1::ExecuteRequest& request,
                       const Stream& stream) {
  StageClock clock;
  const Call& call = stream->call();
  const std::shared_ptr<PlanContext> context = context_for(area, request, stream);
  if (request.has_substrait()) {
    authorize(call.caller, "SELECT");
    LogicalQuery query =
        import_timed(*context, request.substrait(), read_parameters(request.parameters()), clock);
    start_read(area, context, std::move(query), clock, stream);
    return;
  }
  if (!request.has_sql()) throw Error(ErrorCode::InvalidArgument, "give either sql or substrait");
  const SourcePosition start{std::max(request.start().line(), 1U),
                             std::max(request.start().column(), 1U)};
  const auto parsed = std::make_shared<const sql::ParsedStatement>(
      request.sql(), start, context->settings.dialect, area.options.query_limits);
  authorize(call.caller, parsed->kind());
  call.sql = request.sql();
  call.dialect = context->settings.dialect;
  if (parsed->as_set() != nullptr) {
    throw Error(ErrorCode::FailedPrecondition,
                "the server keeps no settings; send them in the settings of each request");
  }
  if (!parsed->is_read_only()) {
    continue_on(area.writer_pool, stream, [&area, &request, parsed, stream] {
      stream->succeed(bind_and_write(area, request, *parsed, stream));
    });
    return;
  }
  sql::Statement statement =
      sql::bind_statement(*context, *parsed, read_parameters(request.parameters()));
  clock.done("sql");
  start_read(area, context, std::move(statement), clock, stream);
}

}  // namespace

void execute(StatementsArea& area, const v1::ExecuteRequest& request, const Stream& stream) {
  continue_on(area.planner_pool, stream,
              [&area, &request, stream] { read_or_hand_over(area, request, stream); });
}

}  // namespace sextant::server
