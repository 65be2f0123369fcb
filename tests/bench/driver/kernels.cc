// The executor's inner loops, each over one batch of random values.

#include <benchmark/benchmark.h>

#include <array>
#include <random>

#include "exec/data/group_finder.h"
#include "exec/data/key_map.h"
#include "exec/data/runtime_filter.h"
#include "exec/data/simd.h"
#include "exec/data/sorter.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

constexpr size_t kBatchRows = 2048;
constexpr int64_t kDense = 1;
constexpr int64_t kSparse = 1'000'003;

// Draws from `distinct` multiples of `step`.
VectorBuffer integers(size_t size, int64_t distinct, int64_t step = kDense) {
  std::mt19937_64 random(size);
  VectorBuffer column(kInt64);
  for (size_t row = 0; row < size; ++row) {
    column.append(Value::integer(kInt64, static_cast<int64_t>(random() % distinct) * step));
  }
  return column;
}

struct Kernels : benchmark::Fixture {
  static void time(benchmark::State& state, size_t rows, const auto& kernel) {
    while (state.KeepRunning()) {
      kernel();
      benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(rows));
  }

  MemoryBudget memory{"benchmark's", SIZE_MAX};
  std::vector<uint32_t> rows = std::vector<uint32_t>(kBatchRows);
  std::vector<uint64_t> hashes = std::vector<uint64_t>(kBatchRows);
};

BENCHMARK_F(Kernels, Bounds)(benchmark::State& state) {
  const VectorBuffer column = integers(kBatchRows, 1000);
  time(state, kBatchRows, [&] { benchmark::DoNotOptimize(simd::bounds(column.vector())); });
}

BENCHMARK_DEFINE_F(Kernels, SelectInRange)(benchmark::State& state) {
  const VectorBuffer column = integers(kBatchRows, 100);
  time(state, kBatchRows, [&] {
    simd::select_in_range(column.vector(), {0, state.range(0)}, Selection::all(kBatchRows),
                          rows.data());
  });
}
BENCHMARK_REGISTER_F(Kernels, SelectInRange)->ArgName("percent")->Arg(1)->Arg(50);

BENCHMARK_F(Kernels, Hash)(benchmark::State& state) {
  const VectorBuffer column = integers(kBatchRows, 1000);
  time(state, kBatchRows, [&] { hash_column(column.vector(), hashes.data()); });
}

BENCHMARK_DEFINE_F(Kernels, Filter)(benchmark::State& state) {
  const VectorBuffer keys = integers(10'000, 100'000, state.range(0));
  const VectorBuffer probes = integers(kBatchRows, 100'000, state.range(0));
  const RuntimeFilter filter(std::array{keys.vector()}, memory);
  std::vector<uint32_t> scratch;
  time(state, kBatchRows, [&] {
    filter.select(probes.vector(), Selection::all(kBatchRows), rows.data(), hashes, scratch);
  });
}
BENCHMARK_REGISTER_F(Kernels, Filter)->ArgName("step")->Arg(kDense)->Arg(kSparse);

BENCHMARK_DEFINE_F(Kernels, BuildJoin)(benchmark::State& state) {
  const VectorBuffer keys = integers(1'000'000, 1'000'000, state.range(0));
  time(state, keys.size(), [&] { KeyMap({{keys.vector()}, keys.size()}, {}, memory); });
}
BENCHMARK_REGISTER_F(Kernels, BuildJoin)->ArgName("step")->Arg(kDense)->Arg(kSparse);

BENCHMARK_F(Kernels, BuildJoinInPieces)(benchmark::State& state) {
  const VectorBuffer keys = integers(1'000'000, 1'000'000, kSparse);
  time(state, keys.size(), [&] {
    KeyMap map({{keys.vector()}, keys.size()}, {.piece_rows = 8 * kBatchRows}, memory);
    for (size_t piece = 0; piece < map.pieces(); ++piece) map.add_piece(piece);
    map.finish();
  });
}

BENCHMARK_DEFINE_F(Kernels, ProbeJoin)(benchmark::State& state) {
  const VectorBuffer keys = integers(100'000, 100'000, state.range(0));
  const VectorBuffer probes = integers(kBatchRows, 100'000, state.range(0));
  const KeyMap map({{keys.vector()}, keys.size()}, {}, memory);
  Matches matches;
  matches.make_room(kBatchRows);
  KeyTable::Scratch scratch;
  time(state, kBatchRows, [&] { map.find({{probes.vector()}, kBatchRows}, matches, scratch); });
}
BENCHMARK_REGISTER_F(Kernels, ProbeJoin)->ArgName("step")->Arg(kDense)->Arg(kSparse);

BENCHMARK_DEFINE_F(Kernels, FindGroups)(benchmark::State& state) {
  const VectorBuffer keys = integers(kBatchRows, 100, state.range(0));
  GroupFinder finder(std::array{kInt64}, memory);
  time(state, kBatchRows, [&] { finder.find({{keys.vector()}, kBatchRows}, rows.data()); });
}
BENCHMARK_REGISTER_F(Kernels, FindGroups)->ArgName("step")->Arg(kDense)->Arg(kSparse);

BENCHMARK_F(Kernels, Sort)(benchmark::State& state) {
  const VectorBuffer keys = integers(100'000, 100'000, kSparse);
  time(state, keys.size(),
       [&] { sorted_rows(std::array{SortColumn{keys.vector(), {}}}, keys.size(), memory); });
}

}  // namespace
}  // namespace sextant::exec
