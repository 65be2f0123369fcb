#include "exec/cache/row_fetcher.h"
#include "exec/operators/group_states.h"
#include "exec/operators/join_probe.h"
#include "exec/operators/projection.h"
#include "exec/operators/table_access.h"

namespace sextant::exec {
namespace {

struct IndexedTable {
  TableAccess access;
  std::shared_ptr<const KeyIndex> index;
};

class IndexedRows final : public InnerRows {
 public:
  explicit IndexedRows(const IndexedTable& table)
      : table_(table), fetcher_(table.access.table, table.access.ordinals) {}

  void find(const Batch& keys, Matches& matches) override {
    table_.index->map.find(keys, matches, scratch_);
  }

  void fetch(std::span<const size_t> columns, Selection rows, bool has_missing,
             Vector* out) override {
    if (const std::vector<uint32_t>& positions = table_.index->positions; !positions.empty()) {
      uint32_t* translated = room_for(positions_, rows.size());
      for (size_t i = 0; i < rows.size(); ++i) {
        translated[i] = rows[i] == kNoRow ? kNoRow : positions[rows[i]];
      }
      rows = {translated, rows.size()};
    }
    fetcher_.fetch(columns, rows, has_missing, out);
  }

  bool is_empty() const override { return table_.access.table.row_count() == 0; }

 private:
  const IndexedTable& table_;
  RowFetcher fetcher_;
  KeyTable::Scratch scratch_;
  std::vector<uint32_t> positions_;
};

// The inner side of a lookup join that aggregates its matches, as when each customer looks up
// count(*) of their orders. Probe row i matches at most one inner row, also numbered i, which holds
// the lookup keys and then the results of the aggregate calls.
class AggregatedRows final : public InnerRows {
 public:
  AggregatedRows(const QueryContext& context, const LookupJoin& op, const IndexedTable& table,
                 const CallSet& calls)
      : context_(context),
        sides_{Layout(op.probe.size(), kNoColumn), table.access.layout},
        finder_(context, std::make_unique<IndexedRows>(table), sides_,
                first_positions(op.probe.size()), op.filters),
        read_(sides_, columns_read(op.calls)),
        inputs_(calls, PairColumns::layout(sides_, columns_read(op.calls)), context.now()),
        states_(calls, context.memory()) {}

  void find(const Batch& keys, Matches& matches) override {
    states_.clear();
    states_.resize(keys.size);
    has_rows_.assign(keys.size, 0);
    for (finder_.start(keys); !finder_.at_end();) aggregate(finder_.keep_passing(finder_.next()));
    states_.settle();
    columns_ = keys.columns;
    states_.finish(0, keys.size, results_, columns_);

    matches.make_room(keys.size);
    matches.one_each = true;
    size_t size = 0;
    for (uint32_t row = 0; row < keys.size; ++row) {
      matches.probes[size] = matches.begin[size] = row;
      size += has_rows_[row];
    }
    matches.size = size;
  }

  void fetch(std::span<const size_t> columns, Selection rows, bool has_missing,
             Vector* out) override {
    views_.fetch(columns_, columns, rows, has_missing, out);
  }

  bool is_empty() const override { return finder_.inner().is_empty(); }

 private:
  void aggregate(const Pairs& pairs) {
    context_.check_stopped();
    if (pairs.size() == 0) return;
    uint32_t* groups = room_for(groups_, pairs.size());
    uint8_t* has_rows = has_rows_.data();
    for (size_t i = 0; i < pairs.size(); ++i) has_rows[groups[i] = pairs.probes[i]] = 1;
    inputs_.evaluate(read_.view(finder_.probe(), finder_.inner(), pairs));
    states_.update(inputs_, groups);
  }

  const QueryContext& context_;
  JoinLayouts sides_;
  PairFinder finder_;
  PairColumns read_;
  CallInputs inputs_;
  GroupStates states_;
  std::vector<uint8_t> has_rows_;
  std::vector<uint32_t> groups_;
  std::vector<VectorBuffer> results_;
  std::vector<Vector> columns_;
  InnerViews views_;
};

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const LookupJoin& op) {
  const QueryContext& context = builder.context();
  const Ordinals probed = Ordinals(op.index->columns).first(op.probe.size());
  const ColumnSet wanted =
      op.aggregates ? columns_read(op.calls) : node.columns | columns_of(op.residual);
  const auto table = std::make_shared<IndexedTable>(
      TableAccess(builder, op.source, (wanted | columns_of(op.filters)) & op.source.all_columns()));
  builder.add_work(node, [&context, table, probed] {
    const TableAccess& access = table->access;
    table->index = access.table.key_index(probed, access.share, context.signals().check);
  });

  Stream stream = builder.build(*node.input());
  ProbeSpec spec{.kind = op.kind, .keys = compute_columns(builder, stream, node, op.probe)};
  spec.sides.probe = stream.layout;
  if (op.aggregates) {
    for (const Ordinal ordinal : probed) spec.sides.inner.push_back(op.source.column(ordinal));
    for (const AggregateCall& call : op.calls) spec.sides.inner.push_back(call.column);
    spec.make_inner = [&, table, calls = std::make_shared<CallSet>(context, op.calls)] {
      return std::make_unique<AggregatedRows>(context, op, *table, *calls);
    };
  } else {
    spec.sides.inner = table->access.layout;
    spec.residual.assign(op.filters.begin(), op.filters.end());
    spec.make_inner = [table] { return std::make_unique<IndexedRows>(*table); };
  }
  spec.residual.insert(spec.residual.end(), op.residual.begin(), op.residual.end());
  stream.layout = joined_layout(spec, node.columns);
  stream.add({node.id, true,
              [&context, &node, shared = std::make_shared<const ProbeSpec>(std::move(spec))] {
                return make_probe(context, *shared, node.columns);
              }});
  return stream;
}

}  // namespace sextant::exec
