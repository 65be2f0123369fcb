#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/decimals.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

// Rows travel as Arrow IPC streams, each complete in itself, so that any message can be read alone.
// Of a Column, only the name and the type travel.

namespace sextant {

// The schema and one record batch; or the schema alone, if the batch has no rows.
std::string encode_ipc(std::span<const Column> columns, const Batch& batch,
                       Decimals decimals = Decimals::Wide);

// Takes bytes from anyone: it throws InvalidArgument for what is malformed, and ResourceExhausted
// for what unpacks to more than a gibibyte.
class IpcReader {
 public:
  explicit IpcReader(std::string bytes);
  ~IpcReader();

  const std::vector<Column>& columns() const;
  // Good until the next call; nullptr at the end. Throws BadValue for a value that would change.
  const Batch* next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sextant
