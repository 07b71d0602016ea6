// Looks each level up in a table.
#pragma once

#include <cstring>

#include "lanefeed/kernels/color.hpp"
#include "lanefeed/pipeline/detail/canvas.hpp"
#include "lanefeed/pipeline/detail/op_list.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct TableOp {
  const Table* table;

  Rect needs(const OpFrame& frame) const { return frame.wanted; }

  void apply(const OpFrame& /*frame*/, Canvas& canvas) const {
    // A grey image stays one channel if the three tables are the same.
    const auto* levels = reinterpret_cast<const unsigned char*>(table->levels);
    if (std::memcmp(levels, levels + 256, 2 * sizeof table->levels[0]) != 0) canvas.widen();
    const Canvas::In in = canvas.mirrored_pixels();
    const Canvas::Out out = canvas.overwritable();
    apply_table(in, out, *table);
    canvas.hold(out);
  }

  Point map(const OpFrame& /*frame*/, Point point) const { return point; }
  void report(DrawnOp& op) const { op.name = "table"; }
};

// `table` must outlive the list.
inline void add_table(OpList& ops, const Table& table) {
  ops.add(OpRole::recolor, TableOp{&table}, ops.output_size());
}

}  // namespace detail
LANEFEED_END_NAMESPACE
