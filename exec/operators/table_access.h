#pragma once

#include <memory>
#include <vector>

#include "exec/cache/stored_table.h"
#include "exec/operators/builder.h"

namespace sextant::exec {

// Describes what one instance of a node reads from a table: the columns, and the rows that belong
// to its segment. If the table is hashed on id over four segments, instance 2 reads the rows whose
// id hashes to segment 2, so it needs id even if the query does not.
struct TableAccess {
  // The layout has `columns`, and also the distribution key if that is needed to find the segment's
  // rows.
  TableAccess(const Builder& builder, const TableRef& source, ColumnSet columns)
      : table(builder.context().cache(), *source.table),
        share(source.table->distribution, builder.instance(), builder.instances()) {
    for (const Ordinal ordinal : share.columns()) columns.insert(source.column(ordinal));
    layout = layout_of(columns);
    for (const ColumnId column : layout) ordinals.push_back(source.ordinal(column));
    for (const Ordinal ordinal : share.columns()) {
      share_keys.push_back(position_in(layout, source.column(ordinal)));
    }
  }

  StoredTable table;
  Share share;
  Layout layout;
  std::vector<Ordinal> ordinals;  // the table's ordinal for each column of the layout
  Positions share_keys;
};

}  // namespace sextant::exec
