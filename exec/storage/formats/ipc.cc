#include "exec/storage/formats/ipc.h"

#include <absl/strings/str_cat.h>
#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "exec/storage/formats/arrow_export.h"
#include "exec/storage/formats/arrow_import.h"
#include "exec/storage/formats/arrow_status.h"
#include "exec/storage/formats/row_bytes.h"

namespace sextant {
namespace {

constexpr size_t kMaxUnpackedBytes = size_t{1} << 30U;

void write_stream(const std::shared_ptr<arrow::RecordBatch>& rows, arrow::io::OutputStream& sink) {
  const auto writer = check(arrow::ipc::MakeStreamWriter(&sink, rows->schema()));
  if (rows->num_rows() > 0) check(writer->WriteRecordBatch(*rows));
  check(writer->Close());
}

void refuse_losses(const Losses& losses, const arrow::Array& array, const Column& column) {
  for (int64_t row = 0; row < std::ssize(losses); ++row) {
    if (losses[row] == Loss::None) continue;
    const std::string_view cause = losses[row] == Loss::Nanoseconds
                                       ? " is finer than a microsecond; round it"
                                       : " lies outside the years 4714 BC to AD 294246; replace it";
    throw BadValue(row, column,
                   absl::StrCat(exact_text(array, row), cause, ", or send the column as text"),
                   BadValue::Remedy::InCause);
  }
}

}  // namespace

std::string encode_ipc(std::span<const Column> columns, const Batch& batch, Decimals decimals) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (size_t i = 0; i < columns.size(); ++i) {
    fields.push_back(export_field(columns[i], decimals));
    const Vector rows = batch.size > 0 ? batch.columns[i] : Vector();
    arrays.push_back(export_vector(rows, fields.back()->type()));
  }
  const auto rows = arrow::RecordBatch::Make(arrow::schema(std::move(fields)),
                                             static_cast<int64_t>(batch.size), std::move(arrays));
  // A first pass only measures the stream, and copies nothing. The bytes can then be written once,
  // straight into a string of the right size.
  arrow::io::MockOutputStream measure;
  write_stream(rows, measure);
  std::string bytes;
  bytes.resize_and_overwrite(measure.GetExtentBytesWritten(),
                             [](char*, size_t size) { return size; });
  arrow::io::FixedSizeBufferWriter sink(
      arrow::MutableBuffer::Wrap(bytes.data(), std::ssize(bytes)));
  write_stream(rows, sink);
  return bytes;
}

struct IpcReader::State {
  arrow::CappedMemoryPool pool{arrow::default_memory_pool(), kMaxUnpackedBytes};
  std::shared_ptr<arrow::RecordBatchReader> stream;
  std::shared_ptr<arrow::RecordBatch> rows;
  std::vector<Column> columns;
  std::vector<VectorBuffer> buffers;
  Batch batch;
  size_t unpacked_bytes = 0;

  // Throws if `count` more items would exceed kMaxUnpackedBytes. The size of the stream is no
  // bound, since NULLs, dictionaries and string views let a few bytes expand to any number.
  void check_room(size_t count, size_t bytes_each) const {
    if (count <= (kMaxUnpackedBytes - unpacked_bytes) / bytes_each) return;
    throw Error(ErrorCode::ResourceExhausted,
                "an Arrow stream unpacks to over 1 GiB; send fewer rows in each message");
  }
};

IpcReader::IpcReader(std::string bytes) : state_(std::make_unique<State>()) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.memory_pool = &state_->pool;
  options.use_threads = false;
  auto source =
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes)));
  auto stream = arrow::ipc::RecordBatchStreamReader::Open(std::move(source), options);
  if (!stream.ok()) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("the bytes are not an Arrow IPC stream: ", stream.status().message()));
  }
  state_->stream = *std::move(stream);
  for (const auto& field : state_->stream->schema()->fields()) {
    if (import_type(*field->type()) == kOpaque) {
      throw Error(ErrorCode::InvalidArgument,
                  absl::StrCat("column \"", field->name(), "\" has the type ",
                               field->type()->ToString(), ", which cannot be stored; send text"));
    }
    state_->columns.push_back(import_field(*field));
    state_->buffers.emplace_back(state_->columns.back().type);
  }
}

IpcReader::~IpcReader() = default;

const std::vector<Column>& IpcReader::columns() const { return state_->columns; }

const Batch* IpcReader::next() {
  State& state = *state_;
  check(state.stream->ReadNext(&state.rows));
  if (!state.rows) return nullptr;
  check(validate_rows(*state.rows));
  state.batch = {.size = static_cast<size_t>(state.rows->num_rows())};
  state.check_room(state.batch.size, sizeof(StringRef) * (state.columns.size() + 1));
  for (int i = 0; i < state.rows->num_columns(); ++i) {
    const auto& dictionary = state.rows->column_data(i)->dictionary;
    if (dictionary) state.check_room(dictionary->length, sizeof(StringRef));
    const auto array = state.rows->column(i);
    refuse_losses(import_array(*array, state.buffers[i]), *array, state.columns[i]);
    state.batch.columns.push_back(state.buffers[i].vector());
  }
  const size_t bytes = row_bytes(state.batch);
  state.check_room(bytes, 1);
  state.unpacked_bytes += bytes;
  return &state.batch;
}

}  // namespace sextant
