#include "tests/unit/exec/harness.h"

#include <algorithm>

namespace sextant::exec {

Rows random_rows(size_t count, const std::vector<ColumnShape>& columns, uint32_t seed) {
  std::mt19937_64 random(seed);
  Rows rows(count);
  for (Row& row : rows) {
    for (const ColumnShape& shape : columns) {
      const int64_t value = static_cast<int64_t>(random() % shape.distinct) * shape.step;
      row.push_back(shape.nulls && random() % 10 == 0 ? Cell() : value);
    }
  }
  return rows;
}

Rows counting_rows(size_t count) {
  Rows rows;
  for (size_t i = 0; i < count; ++i) rows.push_back({i});
  return rows;
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

std::shared_ptr<Table> MemoryFiles::make_table(const Rows& rows, size_t width,
                                               size_t rows_per_file) {
  auto table = std::make_shared<Table>();
  table->name.name = "numbers";
  table->kind = TableKind::Owned;
  for (uint32_t id = 0; id < width; ++id) table->columns.push_back({.type = kInt64, .id = id});
  for (const auto part : std::views::chunk(rows, static_cast<ptrdiff_t>(rows_per_file))) {
    const uint64_t id = files_.size();
    files_[id].assign(part.begin(), part.end());
    table->files.push_back(std::make_shared<DataFile>(id, static_cast<uint32_t>(part.size())));
  }
  return table;
}

DecodedColumn MemoryFiles::read(const DataFile& file, const Column& column) const {
  ++reads_;
  DecodedColumn decoded{VectorBuffer(kInt64)};
  for (const Row& row : files_.at(file.id)) {
    const Cell cell = row[column.id];
    decoded.entries.append(cell ? Value::integer(kInt64, *cell) : Value::null(kInt64));
  }
  return decoded;
}

PlanMaker::PlanMaker(uint32_t batch_rows, bool spills_everything)
    : context_(std::make_shared<PlanContext>(
          PlanningInputs{.settings = {.batch_rows = batch_rows,
                                      .operator_memory = spills_everything ? 1 : UINT64_MAX}})) {}

TableRef PlanMaker::mention(std::shared_ptr<const Table> table) {
  return context_->builder.scan(std::move(table), "t")->as<Scan>()->source;
}

PlanNode* PlanMaker::node(PhysicalOp op, std::initializer_list<const PlanNode*> inputs,
                          ColumnSet columns) {
  return context_->builder.arena().make<PlanNode>(PlanNode{.op = std::move(op),
                                                           .inputs = list(inputs),
                                                           .columns = std::move(columns),
                                                           .id = ++node_count_});
}

PlanNode* PlanMaker::series(int64_t last) {
  const ColumnId column = new_column();
  return node(Series{column, number(1), number(last), number(1)}, {}, {column});
}

PlanNode* PlanMaker::motion(Motion op, const PlanNode* input, uint32_t senders) {
  PlanNode* consumer = node(op, {input}, input->columns);
  fragments_.push_back({static_cast<uint32_t>(fragments_.size()), input, consumer, senders});
  return consumer;
}

QueryRequest PlanMaker::request(const PlanNode* root) {
  auto plan = std::make_shared<PhysicalPlan>(PhysicalPlan{.fragments = fragments_,
                                                          .node_count = node_count_,
                                                          .runtime_filter_count = 1,
                                                          .bound_count = 1});
  plan->fragments.push_back({static_cast<uint32_t>(fragments_.size()), root});
  for (const ColumnId column : root->columns) plan->result.push_back({"", column});
  return {.context = context_, .plan = plan, .collect_actuals = true};
}

Rows run_rows(Executor& executor, QueryRequest request, QueryOutcome* outcome) {
  Rows rows;
  QueryOutcome ended = executor.run(std::move(request), [&](const Batch& batch) {
    for (size_t i = 0; i < batch.size; ++i) {
      Row& row = rows.emplace_back();
      for (const Vector& column : batch.columns) {
        const int64_t value =
            column.type() == kBool ? column.at<uint8_t>(i) : column.at<int64_t>(i);
        row.push_back(column.is_null(i) ? Cell() : value);
      }
    }
  });
  if (outcome != nullptr) *outcome = std::move(ended);
  return rows;
}

}  // namespace sextant::exec
