#include "clients/proxy/session/interception.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "clients/proxy/session/session_probe.h"
#include "optimizer/catalog/engine_profile.h"

namespace sextant::proxy {
namespace {

using namespace std::chrono_literals;
using Report = v1::ReportRunRequest;

// How long a shape's queries pass through without a call to Sextant. An import that changes
// anything ends these pauses.
constexpr Clock::duration kPauseWithoutGain = std::chrono::years(1);
constexpr Clock::duration kPauseAfterRefusal = 10min;
constexpr Clock::duration kPauseAfterFailure = 10s;

// A result that may be too large to hold is never run under a cap.
constexpr double kLargeResult = HeldResult::kMostBytes / 2.0;

bool expects_large_result(const v1::PlanResponse& plan) {
  constexpr double kBytesPerValue = 12;
  return plan.rows() * plan.result_size() * kBytesPerValue > kLargeResult;
}

// Whether the plan is a cheap read of one table, such as a look-up by key. Then there is nothing to
// reorder, and nothing to save.
bool is_one_cheap_read(const v1::PlanResponse& plan) {
  int reads = 0;
  for (const v1::Fragment& fragment : plan.fragments()) {
    for (const v1::Node& node : fragment.nodes())
      reads += node.inputs().empty() || node.has_lookup_join() ? 1 : 0;
  }
  return reads <= 1 && plan.facts().tables_size() <= 1 &&
         plan.cost().total() * kSecondsPerCost < kCallSeconds;
}

bool is_kept_as_written(const v1::SqlBundle& bundle) {
  return bundle.guard().empty() && bundle.settings().empty();
}

bool is_ascii(const v1::SqlBundle& bundle) {
  return std::ranges::all_of(bundle.guard() + bundle.query(), absl::ascii_isascii);
}

void note_end(ShapeBook& shapes, uint64_t shape, const Turns& turns, double seconds, size_t bytes) {
  shapes.note_run(shape, {seconds, static_cast<double>(bytes) > kLargeResult}, turns.report());
}

}  // namespace

Interception::Interception(Shared& shared, Outbox& outbox, ClientQuery query,
                           Circumstances circumstances, std::function<void()> wake)
    : shared_(shared),
      outbox_(outbox),
      query_(std::move(query)),
      circumstances_(circumstances),
      wake_(std::move(wake)) {
  Batch probe;
  if (circumstances.needs_parse)
    probe.parse(query_.statement.text, query_.statement.declared_types);
  probe.describe(query_.bind().statement);
  probe.run(SessionProbe::kSql);
  send(std::move(probe), &Interception::on_probed);
}

void Interception::send(Batch batch, Step then) {
  outbox_.to_server += batch.finish();
  batch_ = std::move(batch);
  then_ = then;
}

void Interception::take(const Piece& piece) {
  if (attempt_ && batch_ && attempt_->take(piece, batch_->answered())) return;
  if (piece.is_whole()) return take_message(piece.type, piece.bytes);
  partial_ += piece.bytes;
  if (piece.missing == 0) take_message(piece.type, std::exchange(partial_, {}));
}

void Interception::take_message(char type, std::string_view message) {
  const bool is_fatal = type == backend::kError && backend::read_error(body_of(message)).is_fatal;
  if (!batch_ || is_fatal) {
    outbox_.to_client += message;
    return;
  }
  outbox_.to_server += batch_->note(type, message);
  if (batch_->is_done()) (this->*then_)(*std::exchange(batch_, std::nullopt));
}

void Interception::on_probed(const Batch& probed) {
  // Only the original has been parsed so far, so the error is its own.
  if (!probed.error.empty()) {
    outbox_.to_client += probed.notices;
    return fail(probed, probed.error);
  }
  is_probe_open_ = !circumstances_.is_nested;
  const SessionProbe session(probed.row, circumstances_.is_nested);
  if (!session.takes_plans || !probed.notices.empty()) return hand_back();
  original_ = {probed.parameter_types, probed.columns};

  v1::PlanRequest request = query_.plan_request(session.search_path, original_.parameter_types);
  const ShapeBook::LastRun last = shared_.shapes.last_run(query_.shape);
  // The time of an EXPLAIN, or of a portal's first rows, is not that of the query.
  if (!query_.is_explain() && query_.most_rows == 0)
    request.mutable_measuring()->set_caps(!last.had_large_result);
  shared_.advisor.plan(
      std::move(request), last.seconds,
      [weak = weak_from_this(), time_out = session.time_out](Advisor::Answer answer) {
        const std::shared_ptr<Interception> self = weak.lock();
        if (!self) return;
        self->on_planned(time_out, std::move(answer));
        self->wake_();
      });
}

void Interception::on_planned(double time_out, Advisor::Answer answer) {
  using Kind = Advisor::Answer::Kind;
  const v1::PlanResponse& plan = answer.plan;
  if (answer.kind != Kind::Planned) {
    pause(answer.kind == Kind::Refused ? kPauseAfterRefusal : kPauseAfterFailure);
    answer.plan.mutable_sql()->set_keep_original(true);
  } else if (!circumstances_.takes_utf8 &&
             !(is_ascii(plan.sql()) && is_ascii(plan.advice().other()))) {
    return hand_back();
  } else if (is_kept_as_written(plan.sql()) || is_one_cheap_read(plan)) {
    pause(kPauseWithoutGain);
  }
  const bool streams = expects_large_result(plan);
  turns_.emplace(std::move(answer.plan), time_out, start_);
  if (streams) turns_->skip_to_last_step();
  next_turn();
}

void Interception::next_turn() {
  const std::optional<Turn> turn = is_cancelled_ ? std::nullopt : turns_->next();
  if (!turn) return hand_back();
  is_probe_open_ = false;
  const Attempt::Setting setting{query_, original_, circumstances_.is_nested,
                                 turns_->has_side_effects()};
  attempt_.emplace(setting, *turn, turns_->bundle(*turn), shared_, outbox_);
  send(attempt_->preparation(), &Interception::on_prepared);
}

void Interception::on_prepared(const Batch& prepared) {
  if (!prepared.error.empty()) return on_failed(prepared);
  if (is_cancelled_) return roll_back(prepared, &Interception::cancel);
  if (attempt_->is_like_original(prepared))
    return send(attempt_->execution(prepared), &Interception::on_executed);
  ++shared_.counters.failed_forms;
  note_turn(Report::OUTCOME_FAILED);
  roll_back(prepared, &Interception::next_turn);
}

void Interception::on_executed(const Batch& executed) {
  if (!executed.error.empty()) return on_failed(executed);
  const bool is_late = attempt_->has_reached_cap();
  note_turn(is_late ? Report::OUTCOME_STOPPED : Report::OUTCOME_FINISHED);
  if (is_late || attempt_->result().is_lost()) {
    if (is_late) ++shared_.counters.stopped_at_cap;
    if (attempt_->result().is_lost()) turns_->repeat_without_cap(attempt_->turn());
    Batch closing;  // the next Bind needs the portal's name
    closing.close_portal(query_.bind().portal);
    return tidy_up(std::move(closing), &Interception::next_turn);
  }
  if (!attempt_->turn().is_original()) ++shared_.counters.forms;
  attempt_->deliver(/*has_failed=*/false);
  answer(*executed.status);
}

void Interception::on_failed(const Batch& failed) {
  const backend::ErrorFields error = backend::read_error(body_of(failed.error));
  const bool is_original = attempt_->turn().is_original();
  const HeldResult& result = attempt_->result();
  const auto go_on = result.is_lost() ? &Interception::hand_back : &Interception::next_turn;

  if (!is_cancelled_ && attempt_->has_reached_cap() && !error.message.contains("user request")) {
    ++shared_.counters.stopped_at_cap;
    note_turn(Report::OUTCOME_STOPPED);
    return roll_back(failed, go_on);
  }
  if (!error.is_interruption() && !attempt_->has_passed_guard(failed)) {
    ++shared_.counters.failed_guards;
    pause(kPauseAfterFailure);
    shared_.advisor.doubt_catalog();
    return roll_back(failed, &Interception::hand_back);
  }
  note_turn(error.is_interruption() ? Report::OUTCOME_STOPPED : Report::OUTCOME_FAILED);
  const bool is_originals_own =
      is_original && !result.is_lost() && error.sqlstate != sqlstate::kReadOnlyTransaction;
  if (error.is_interruption() || result.is_released() || is_originals_own) {
    attempt_->deliver(/*has_failed=*/true);
    return fail(failed,
                is_original ? failed.error : backend::without_position(body_of(failed.error)));
  }
  if (!is_original) ++shared_.counters.failed_forms;
  roll_back(failed, is_original ? &Interception::hand_back : go_on);
}

void Interception::pause(Clock::duration duration) {
  shared_.shapes.pause(query_.shape, duration, catalog_generation_);
}

void Interception::note_turn(Outcome outcome) {
  turns_->note(attempt_->turn(), outcome, attempt_->seconds());
}

void Interception::roll_back(const Batch& failed, void (Interception::*then)()) {
  if (failed.status == backend::kIdle) return (this->*then)();
  tidy_up(Attempt::rollback(circumstances_.is_nested), then);
}

void Interception::tidy_up(Batch batch, void (Interception::*then)()) {
  after_tidying_ = then;
  send(std::move(batch), &Interception::on_tidied);
}

void Interception::on_tidied(const Batch& tidied) {
  if (tidied.error.empty()) return (this->*after_tidying_)();
  fail(tidied, tidied.error);
}

// The client's own transaction stays aborted, as it would be without the proxy.
void Interception::fail(const Batch& failed, std::string error) {
  error_ = std::move(error);
  if (!circumstances_.is_nested) return roll_back(failed, &Interception::fail_after_rollback);
  outbox_.to_client += error_;
  answer(*failed.status);
}

void Interception::fail_after_rollback() {
  outbox_.to_client += error_;
  answer(backend::kIdle);
}

void Interception::answer(char status) {
  outbox_.to_client += Message(backend::kReady).byte(status).finish();
  if (attempt_)
    note_end(shared_.shapes, query_.shape, *turns_, attempt_->seconds(),
             attempt_->result().bytes());
  verdict_ = {.status = status, .left_form_open = attempt_ && attempt_->is_suspended()};
}

void Interception::hand_back() {
  if (is_cancelled_) return cancel();
  // A simple query would not end the probe's implicit transaction, so send a Sync first.
  if (query_.is_simple() && std::exchange(is_probe_open_, false)) {
    Batch ending;
    ending.sync();
    return tidy_up(std::move(ending), &Interception::hand_back);
  }
  verdict_.emplace();
  if (!turns_) return;
  attempt_.reset();
  verdict_->on_end = [&shapes = shared_.shapes, shape = query_.shape, turns = std::move(*turns_),
                      start = Clock::now()](Ending ending) mutable {
    Outcome outcome = Report::OUTCOME_FAILED;
    if (ending.kind == Ending::Kind::Finished) outcome = Report::OUTCOME_FINISHED;
    if (ending.kind == Ending::Kind::Interrupted) outcome = Report::OUTCOME_STOPPED;
    turns.note({}, outcome, seconds_since(start));
    note_end(shapes, shape, turns, seconds_since(start), ending.result_bytes);
  };
}

// Acts on a cancel request that PostgreSQL missed. It provokes an error by executing a portal that
// does not exist, which aborts the transaction as the cancel would have.
void Interception::cancel() {
  Batch failing;
  failing.add(write(frontend::Execute{"sextant: canceled by the client"}));
  failing.sync();
  send(std::move(failing), &Interception::on_cancelled);
}

void Interception::on_cancelled(const Batch& failed) {
  fail(failed, backend::write_error("ERROR", sqlstate::kQueryCanceled,
                                    "canceling statement due to user request"));
}

}  // namespace sextant::proxy
