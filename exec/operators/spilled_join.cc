#include "exec/operators/spilled_join.h"

#include "exec/operators/leftovers.h"
#include "exec/operators/merge.h"

namespace sextant::exec {
namespace {

class Diverter final : public Operator {
 public:
  Diverter(ChunkLists parts, const Partitioner::Rules& rules)
      : partitioner_(std::move(parts), rules) {}

  void push(const Batch& batch) override { partitioner_.write(batch); }
  const Batch* next() override { return nullptr; }
  void close() override { partitioner_.close(); }

 private:
  Partitioner partitioner_;
};

}  // namespace

// Joins one build partition with the probe partition of the same number, as a single morsel.
class SpilledJoin::PartJoin final : public Source {
 public:
  PartJoin(const SpilledJoin& whole, size_t part) : whole_(whole), part_(part) {}

  size_t prepare() override { return 1; }
  std::unique_ptr<Reader> make_reader() override {
    return std::make_unique<Joiner>(whole_, *whole_.built_parts_[part_],
                                    whole_.probe_parts_[part_]);
  }

 private:
  class Joiner final : public Reader {
   public:
    Joiner(const SpilledJoin& whole, Chunks& built, const std::shared_ptr<Chunks>& probes)
        : whole_(whole),
          built_(std::make_shared<BuiltRows>(whole.join_, built.new_chunk(), whole.spec_.built.keys,
                                             whole.context_.memory())),
          spec_(probe_spec(whole.join_, {whole.spec_.probes.layout, whole.spec_.built.layout},
                           whole.spec_.probes.keys, built_)),
          probes_(read_chunks(whole.context_, {probes}, first_positions(probes->width()))) {
      built_->set_rows(built.take_all());
      built_->index();
      built_->stand_for_whole(whole.has_null_key_);
      probe_ = make_probe(whole.context_, spec_, whole.node_.columns);
    }

    void open(size_t) override {}

    const Batch* next() override {
      if (leftovers_) return leftovers_->next();
      if (const Batch* joined = probe_->next()) return joined;
      if (const Batch* probes = probes_.next()) {
        probe_->push(*probes);
        return &nothing_;
      }
      if (built_->marks() == nullptr) return nullptr;
      return leftovers_
          .emplace(read_leftovers(whole_.context_, whole_.join_, built_, whole_.spec_.built.layout,
                                  whole_.spec_.output))
          .next();
    }

   private:
    const SpilledJoin& whole_;
    std::shared_ptr<BuiltRows> built_;
    ProbeSpec spec_;
    WholeReader probes_;
    std::unique_ptr<Operator> probe_;
    std::optional<WholeReader> leftovers_;
    Batch nothing_;
  };

  const SpilledJoin& whole_;
  size_t part_;
};

SpilledJoin::SpilledJoin(const QueryContext& context, const PlanNode& node, Spec spec)
    : context_(context), node_(node), join_(*node.as<PhysicalJoin>()), spec_(std::move(spec)) {
  join_.method = JoinMethod::Hash;
  const uint32_t count = count_parts(context, *spec_.built_rows);
  built_parts_ = make_parts(*spec_.built_rows, count);
  probe_parts_ = make_parts(Chunks(context, spec_.probes.types, 1), count);
}

// Partitioning needs keys. NOT IN with its left side built is excluded too, because a NULL among
// the probe rows would affect every partition.
bool SpilledJoin::suits(const PhysicalJoin& join) {
  return !join.keys.empty() && !(join.null_aware && join.build == JoinSide::Left);
}

std::unique_ptr<Operator> SpilledJoin::make_diverter() const {
  const KeptColumns& probes = spec_.probes;
  return std::make_unique<Diverter>(probe_parts_,
                                    Partitioner::Rules{probes.sources, probes.keys_in_input()});
}

bool SpilledJoin::has_null_key() const {
  std::vector<uint32_t> scratch;
  WholeReader keys(read_chunks(context_, {spec_.built_rows}, spec_.built.keys));
  while (const Batch* batch = keys.next()) {
    context_.check_stopped();
    if (rows_without_nulls(batch->columns, batch->size, scratch).size() < batch->size) return true;
  }
  return false;
}

std::shared_ptr<Source> SpilledJoin::finish(Builder& builder) {
  has_null_key_ = join_.null_aware && has_null_key();
  partition_rows(builder, node_, spec_.built_rows, spec_.built.keys, built_parts_);
  builder.add_work(node_, [rows = spec_.built_rows] { rows->clear(); });
  std::shared_ptr<Source> joined = part_by_part(
      built_parts_.size(),
      [self = shared_from_this()](size_t part) { return std::make_shared<PartJoin>(*self, part); });
  if (!spec_.keeps_order) return joined;

  const Layout& layout = spec_.output;
  const auto rows = make_chunks(builder, builder.types(layout), kSortingBytes);
  collect(builder, node_, {{Pipeline{0, std::move(joined)}}}, first_positions(layout.size()), rows);
  return sort_on_disk(builder, node_, rows, layout, node_.order);
}

}  // namespace sextant::exec
