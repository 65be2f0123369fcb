#include "optimizer/search/cost_model.h"

#include <cmath>

namespace sextant {
namespace {

constexpr double kCopyByte = 0.12;
constexpr double kEmitRow = 1;
constexpr double kHashKey = 1.5;
constexpr double kInsertRow = 6;
constexpr double kEntryBytes = 16;  // a hash table's overhead for each row
constexpr double kCompareRows = 3;
constexpr double kSendRow = 8;
constexpr double kFilterRow = 1.5;
constexpr double kIndexProbe = 6;
constexpr double kFetchRow = 1.5;
constexpr double kUpdateState = 1.2;
constexpr double kTextFactor = 3;

// The cost of one random access to a structure of the given size. A larger one misses more caches.
double random_access(double bytes) {
  constexpr double kFirstCacheBytes = 512e3;
  constexpr double kLastCacheBytes = 16e6;
  constexpr double kHit = 1.5;
  constexpr double kNearMiss = 4;
  constexpr double kMiss = 12;
  return kHit + (kNearMiss * bytes / (bytes + kFirstCacheBytes)) +
         (kMiss * bytes / (bytes + kLastCacheBytes));
}

double emit(Flow output) {
  return output.rows_per_segment() * (kEmitRow + (kCopyByte * output.width));
}

}  // namespace

double CostModel::work(const Expr* expr) {
  if (expr->args.empty()) return 0;
  const bool on_text = expr->args[0]->type.representation() == Representation::String;
  if (expr->kind == ExprKind::Call) return expr->function->cost + work(expr->args);
  if (expr->kind == ExprKind::InList) {
    return ((on_text ? kTextFactor : 1) * std::log2(expr->args.size())) + work(expr->args[0]);
  }
  return (on_text ? kTextFactor : 1) + work(expr->args);
}

double CostModel::work(ExprList exprs) {
  double sum = 0;
  for (const Expr* expr : exprs) sum += work(expr);
  return sum;
}

double CostModel::work(std::span<const AggregateCall> calls) {
  double sum = 0;
  for (const AggregateCall& call : calls) {
    sum += kUpdateState + work(call.args) + (call.filter != nullptr ? work(call.filter) : 0);
    if (call.distinct || !call.order.empty()) sum += kInsertRow * kCompareRows;
  }
  return sum;
}

Cost CostModel::scan(Flow table, double work, Flow output) {
  constexpr double kScanRow = 0.2;
  return finish(operators_.scan, {.cpu = (table.rows_per_segment() * (kScanRow + work)) +
                                         (output.bytes() * kCopyByte / 2),
                                  .disk = table.bytes()});
}

Cost CostModel::index_scan(Flow fetched, double table_rows, double work) {
  const double per_row =
      random_access(table_rows / fetched.parallelism * fetched.width) + kFetchRow + work;
  return finish(operators_.lookup,
                {.cpu = (kCompareRows * std::log2(table_rows + 2)) +
                        (fetched.rows_per_segment() * per_row) + emit(fetched),
                 .disk = fetched.bytes() +
                         paged_bytes(fetched.rows_per_segment(),
                                     table_rows / fetched.parallelism * fetched.width, false)});
}

Cost CostModel::compute(Flow input, double work) {
  return finish(operators_.compute, {.cpu = input.rows_per_segment() * work});
}

Cost CostModel::motion(MotionKind kind, Flow sent, double receivers) {
  const bool to_all = kind == MotionKind::Broadcast;
  const double received = to_all ? sent.rows : sent.rows / receivers;
  return finish(operators_.motion,
                {.cpu = profile_.weights.motion_startup + (kSendRow * sent.rows_per_segment()) +
                        (kEmitRow * received),
                 .network = received * sent.width});
}

Cost CostModel::runtime_filter(Flow build, Flow probe) {
  return finish(operators_.join,
                {.cpu = kFilterRow * (build.rows_per_segment() + probe.rows_per_segment())});
}

Cost CostModel::hash_join(Flow build, Flow probe, double keys, Flow output, double residual_work) {
  const double bytes = build.rows_per_segment() * (build.width + kEntryBytes);
  const double per_row = (kHashKey * keys) + random_access(bytes);
  return holding(operators_.join,
                 (build.rows_per_segment() * (per_row + kInsertRow)) + (build.bytes() * kCopyByte) +
                     (probe.rows_per_segment() * per_row) +
                     (output.rows_per_segment() * residual_work) + emit(output),
                 bytes);
}

Cost CostModel::merge_join(Flow left, Flow right, Flow output, double residual_work) {
  return holding(operators_.join,
                 (kCompareRows * (left.rows_per_segment() + right.rows_per_segment())) +
                     emit(right) + (output.rows_per_segment() * residual_work) + emit(output),
                 right.bytes());
}

Cost CostModel::nested_loop(Flow left, Flow right, Flow output, double work) {
  // An input that is estimated at one row may really have a few, which hurts a nested loop more
  // than any other join. So each input counts as at least two rows.
  const double pairs =
      std::max(left.rows_per_segment(), 2.0) * std::max(right.rows_per_segment(), 2.0);
  return holding(
      operators_.join,
      (pairs * (kEmitRow + work)) + (right.rows_per_segment() * kInsertRow) + emit(output),
      right.bytes());
}

Cost CostModel::lookups(Flow probes, Flow fetched, double table_rows, bool adjacent, bool in_order,
                        double work, Flow output) {
  constexpr double kColumnBytes = 8;
  const double access =
      random_access(in_order ? 0 : table_rows / fetched.parallelism * kColumnBytes);
  // Each probe is one random access to the index. Each fetched column takes another for every row,
  // or just one for the probe if its rows are stored together.
  const double places = adjacent ? std::min(probes.rows_per_segment(), fetched.rows_per_segment())
                                 : fetched.rows_per_segment();
  const double misses = probes.rows_per_segment() + (places * fetched.width / kColumnBytes);
  return finish(operators_.lookup,
                {.cpu = (probes.rows_per_segment() * kIndexProbe) + (misses * access) +
                        (fetched.rows_per_segment() * (kFetchRow + work)) +
                        (fetched.bytes() * kCopyByte) + emit(output),
                 .disk = fetched.bytes() + paged_bytes(places,
                                                       table_rows / fetched.parallelism *
                                                           (fetched.width + kColumnBytes),
                                                       in_order)});
}

double CostModel::key_work(const ExprFactory& exprs, const ColumnSet& keys, double width) {
  double work = kCopyByte * 2 * width;
  for (const ColumnId key : keys) {
    const bool is_text = exprs.info(key).type.representation() == Representation::String;
    work += kHashKey * (is_text ? 2 * kTextFactor : 1);
  }
  return work;
}

Cost CostModel::hash_aggregate(Flow input, Flow groups, double key_work, double work) {
  const double bytes = groups.rows_per_segment() * (groups.width + kEntryBytes);
  const double find = key_work > 0 ? key_work + random_access(bytes) : 0;
  return holding(operators_.aggregate,
                 (input.rows_per_segment() * (find + work)) +
                     (groups.rows_per_segment() * 2 * kInsertRow) + emit(groups),
                 bytes);
}

Cost CostModel::stream_aggregate(Flow input, Flow groups, double work) {
  return finish(operators_.aggregate,
                {.cpu = (input.rows_per_segment() * (kEmitRow + work)) + emit(groups)});
}

Cost CostModel::sort(Flow input) {
  return holding(
      operators_.sort,
      (input.rows_per_segment() * kCompareRows * std::log2(input.rows_per_segment() + 2)) +
          (2 * emit(input)),
      input.bytes());
}

Cost CostModel::top_k(Flow input, double k) {
  const double kept = std::clamp(input.rows_per_segment(), 1.0, std::max(k, 1.0));
  const double admitted = kept * (1 + std::log(std::max(input.rows_per_segment() / kept, 1.0)));
  return holding(
      operators_.sort,
      (input.rows_per_segment() * kEmitRow) +
          (admitted * ((kCompareRows * std::log2(kept + 2)) + (kCopyByte * input.width))),
      kept * input.width);
}

Cost CostModel::spool(Flow input) { return holding(operators_.spool, emit(input), input.bytes()); }

// The bytes read from disk for `places` random accesses. If the table does not fit in memory, each
// access to a part that is not cached reads a whole page.
double CostModel::paged_bytes(double places, double table_bytes, bool in_order) const {
  constexpr double kPageBytes = 8192;
  if (table_bytes <= profile_.segment_memory) return 0;
  const double bytes = places * kPageBytes * (1 - (profile_.segment_memory / table_bytes));
  return in_order ? std::min(bytes, table_bytes) : bytes;
}

// The cost of an operator that holds `bytes` of rows. What does not fit in a segment's memory is
// written to disk and read back.
Cost CostModel::holding(double weight, double cpu, double bytes) {
  constexpr double kSpillPasses = 20;
  const double spilled = std::max(bytes - profile_.segment_memory, 0.0);
  return finish(weight, {.cpu = cpu, .memory = bytes - spilled, .disk = kSpillPasses * spilled});
}

// SplitMix64.
uint64_t CostModel::draw() {
  uint64_t bits = seed_ + (++draws_ * 0x9E3779B97F4A7C15ULL);
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  return (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL >> 32U;
}

Cost CostModel::perturbed(const Cost& cost) {
  const double factor = std::exp2((static_cast<double>(draw() >> 24U) / 16) - 8);  // 1/256 to 256
  return {cost.cpu * factor, cost.memory * factor, cost.disk * factor, cost.network * factor};
}

}  // namespace sextant
