#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/decimals.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

// Rows are sent as Arrow IPC streams. Each message holds a complete stream with its schema, so that
// it can be read alone. Only the name and the type of each Column are sent.

namespace sextant {

// Encodes a stream of the schema and one record batch, or of the schema alone if `batch` has no
// rows.
std::string encode_ipc(std::span<const Column> columns, const Batch& batch,
                       Decimals decimals = Decimals::Wide);

// Decodes an Arrow IPC stream from an untrusted source. It throws InvalidArgument if the stream is
// malformed, and ResourceExhausted if it unpacks to more than 1 GiB.
class IpcReader {
 public:
  explicit IpcReader(std::string bytes);
  ~IpcReader();

  const std::vector<Column>& columns() const;
  // Returns the next batch, valid until the next call, or nullptr at the end. Throws BadValue for a
  // value that cannot be imported exactly, such as a time finer than a microsecond.
  const Batch* next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sextant
