#include "exec/operators/group_states.h"

#include <algorithm>

#include "exec/data/sorter.h"
#include "optimizer/types/work_meter.h"

namespace sextant::exec {

GroupStates::GroupStates(const CallSet& calls, MemoryBudget& budget)
    : calls_(&calls), reservation_(budget) {
  for (size_t c = 0; c < calls.calls().size(); ++c) {
    const CallSet::Call& call = calls.calls()[c];
    if (!call.is_deferred()) continue;
    Types types = call.input_types;
    types.insert(types.begin(), kInt32);
    Deferred& deferred = deferred_.emplace_back(c, std::nullopt, RowBuffer(types, budget));
    if (call.plan.distinct) deferred.distinct.emplace(types, budget);
  }
}

void GroupStates::resize(size_t groups) {
  const size_t words = groups * calls_->state_size() / sizeof(uint64_t);
  if (words > states_.capacity()) {
    const size_t capacity = std::max(words, states_.capacity() * 2);
    reservation_.add((capacity - states_.capacity()) * sizeof(uint64_t));
    states_.reserve(capacity);
  }
  states_.resize(words);
  size_ = groups;
}

void GroupStates::clear() {
  resize(0);
  heap_.clear();
  for (Deferred& deferred : deferred_) {
    deferred.others.clear();
    if (deferred.distinct) deferred.distinct->clear();
  }
}

void GroupStates::update(const CallInputs& inputs, const uint32_t* groups) {
  auto deferred = deferred_.begin();
  for (size_t c = 0; c < calls_->calls().size(); ++c) {
    const CallSet::Call& call = calls_->calls()[c];
    Deferred* held = call.is_deferred() ? &*deferred++ : nullptr;
    const auto& [rows, columns] = inputs.of(c);
    if (rows.empty()) continue;
    if (groups == nullptr && held == nullptr) {
      grow([&] { call.kernel->update_one(states_of(call)[0], rows.size(), columns, heap_); });
      continue;
    }
    const uint32_t* targets = groups;
    if (groups == nullptr || !rows.is_all()) {
      targets = room_for(groups_, rows.size());
      for (size_t i = 0; i < rows.size(); ++i) groups_[i] = groups == nullptr ? 0 : groups[rows[i]];
    }
    if (held != nullptr) {
      defer(*held, targets, columns, rows.size());
    } else {
      grow([&] { call.kernel->update(states_of(call), {targets, rows.size()}, columns, heap_); });
    }
  }
}

void GroupStates::merge(const GroupStates& other, Selection sources, Selection targets) {
  for (const CallSet::Call& call : calls_->calls()) {
    if (call.is_deferred()) continue;
    grow([&] {
      call.kernel->merge(states_of(call), targets, other.states_of(call), sources, heap_);
    });
  }
}

void GroupStates::merge_deferred(const GroupStates& other, std::span<const uint32_t> targets) {
  std::vector<uint32_t> taken;
  for (size_t d = 0; d < deferred_.size(); ++d) {
    const Batch& rows = other.deferred_[d].rows();
    const Columns inputs = Columns(rows.columns).subspan(1);
    Selector selector(first_positions(inputs.size()));
    for (size_t first = 0; first < rows.size; first += kStrideRows) {
      taken.clear();
      groups_.clear();
      for (size_t row = first; row < std::min(first + kStrideRows, rows.size); ++row) {
        const uint32_t target = targets[rows.columns[0].values<uint32_t>()[row]];
        if (target == kNoRow) continue;
        taken.push_back(static_cast<uint32_t>(row));
        groups_.push_back(target);
      }
      if (taken.empty()) continue;
      defer(deferred_[d], groups_.data(), selector.select(inputs, Selection(taken)).columns,
            taken.size());
    }
  }
}

void GroupStates::settle() {
  for (const Deferred& deferred : deferred_) settle(deferred);
}

void GroupStates::finish(size_t first, size_t count, std::vector<VectorBuffer>& results,
                         std::vector<Vector>& out) const {
  for (size_t c = 0; c < calls_->calls().size(); ++c) {
    const CallSet::Call& call = calls_->calls()[c];
    if (results.size() == c) results.emplace_back(call.result);
    const AggregateStates states = states_of(call);
    call.kernel->finish({states[first], states.stride}, Selection::all(count), results[c]);
    out.push_back(results[c].vector());
  }
}

AggregateStates GroupStates::states_of(const CallSet::Call& call) const {
  return {std::as_writable_bytes(std::span(states_)).data() + call.offset, calls_->state_size()};
}

void GroupStates::defer(Deferred& deferred, const uint32_t* groups, Columns inputs, size_t size) {
  batch_.size = size;
  batch_.columns.assign(1, Vector::flat(kInt32, groups, nullptr, size));
  batch_.columns.insert(batch_.columns.end(), inputs.begin(), inputs.end());
  if (deferred.distinct) {
    deferred.distinct->insert(batch_, Selection::all(size), room_for(ids_, size));
  } else {
    deferred.others.append(batch_);
  }
}

void GroupStates::settle(const Deferred& deferred) {
  const CallSet::Call& call = calls_->calls()[deferred.call];
  const Batch& rows = deferred.rows();
  const Columns arguments = Columns(rows.columns).subspan(1, call.plan.args.size());
  std::vector<SortColumn> order;
  for (const SortKey& key : call.plan.order) {
    order.push_back({rows.columns[1 + arguments.size() + order.size()], key});
  }
  const std::vector<uint32_t> sorted = sorted_rows(order, rows.size, reservation_.budget());
  Selector selector(first_positions(arguments.size()));
  for (size_t first = 0; first < rows.size; first += kStrideRows) {
    const Selection stride(sorted.data() + first, std::min(kStrideRows, rows.size - first));
    uint32_t* groups = room_for(groups_, stride.size());
    for (size_t i = 0; i < stride.size(); ++i) {
      groups[i] = rows.columns[0].values<uint32_t>()[stride[i]];
    }
    grow([&] {
      call.kernel->update(states_of(call), {groups, stride.size()},
                          selector.select(arguments, stride).columns, heap_);
    });
  }
}

// Runs a kernel that may add strings to `heap_`, and charges that memory to the budget.
void GroupStates::grow(absl::FunctionRef<void()> run_kernel) {
  {
    const HeapGuard guard;
    run_kernel();
  }
  reservation_.resize((states_.capacity() * sizeof(uint64_t)) + heap_.memory_bytes());
}

}  // namespace sextant::exec
