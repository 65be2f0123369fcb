#pragma once

#include <vector>

#include "exec/storage/tables/file_writer.h"

namespace sextant {

// Makes the next version of a table, with more rows at its end.
class Appender {
 public:
  // `generated` lists the identity columns in which a NULL is replaced by the column's next number.
  Appender(TableWrite& write, Table table, std::vector<Ordinal> generated);

  // `rows` has all the table's columns. Returns the rows as they will be stored, with generated
  // numbers filled in. The result is valid until the next call.
  const Batch& add(const Batch& rows);
  // Puts the rows after those of `current`, which is the table as other writes have left it in the
  // meantime, and checks the keys.
  Table finish(const Table& current);

 private:
  void release_held_rows();
  void absorb_small_files();
  Table start_over(const Table& current);

  TableWrite& write_;
  Table table_;
  std::vector<Column> first_columns_;  // the table's columns as they were when the write began
  std::vector<Ordinal> generated_;
  std::vector<VectorBuffer> numbers_;  // the values of each generated column, for the last batch
  Batch completed_;
  // Rows wait here to be sorted, or while they are few enough to be merged with the last files.
  exec::RowBuffer held_;
  size_t held_bytes_ = 0;
  bool is_large_ = false;
  FileWriter writer_;
};

}  // namespace sextant
