// One fully drawn thing to do to an image. Each kind of op is a plain struct in ops/, with these:
//
//   Rect needs(const OpFrame&) const;           // the part of its input that `wanted` depends on
//   void apply(const OpFrame&, Canvas&) const;  // from `needed` of the input to `wanted`
//   Point map(const OpFrame&, Point) const;     // where a place in its input lands
//   void report(DrawnOp&) const;                // its name and values
//
// An Op reaches them through a table, so a program compiles only the kinds that its steps draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <string_view>
#include <type_traits>

#include "lanefeed/core/geometry.hpp"
#include "lanefeed/pipeline/drawn_op.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class Canvas;

// What the planner and the executor may assume of an op.
enum class OpRole : std::uint8_t {
  crop,       // a CropOp: it keeps a rectangle inside its input
  pad,        // a PadOp: the same for a rectangle that reaches outside
  flip,       // a FlipOp
  resize,     // a ResizeOp, which may keep the size
  warp,       // any other that moves pixels
  recolor,    // it moves no pixel
  lambda,     // the caller's own code, which makes all of its output
  normalize,  // the ops after it work on floats
};

// Where an op stands in its list. The planner fills in the two windows.
struct OpFrame {
  Size input;
  Size output;
  Rect needed;  // the part of the input that the final result depends on
  Rect wanted;  // the same of the output
};

inline Rect whole(Size size) { return {0, 0, size.width, size.height}; }

// `rect`, which counts from the corner of `origin`, in the coordinates of `origin` itself.
inline Rect shifted(Rect rect, Rect origin) {
  return {rect.x + origin.x, rect.y + origin.y, rect.width, rect.height};
}

// The reverse: `rect`, counted from the corner of `origin`.
inline Rect relative_to(Rect rect, Rect origin) {
  return {rect.x - origin.x, rect.y - origin.y, rect.width, rect.height};
}

// An empty Rect if they do not meet.
inline Rect overlap(Rect a, Rect b) {
  const int left = a.x > b.x ? a.x : b.x;
  const int top = a.y > b.y ? a.y : b.y;
  const int right = a.x + a.width < b.x + b.width ? a.x + a.width : b.x + b.width;
  const int bottom = a.y + a.height < b.y + b.height ? a.y + a.height : b.y + b.height;
  return left < right && top < bottom ? Rect{left, top, right - left, bottom - top} : Rect{};
}

// The least rectangle that holds both.
inline Rect enclosing(Rect a, Rect b) {
  const int left = a.x < b.x ? a.x : b.x;
  const int top = a.y < b.y ? a.y : b.y;
  const int right = a.x + a.width > b.x + b.width ? a.x + a.width : b.x + b.width;
  const int bottom = a.y + a.height > b.y + b.height ? a.y + a.height : b.y + b.height;
  return {left, top, right - left, bottom - top};
}

inline void report_as(DrawnOp& op, std::string_view name, const double* values, std::size_t count) {
  op.name = name;
  for (std::size_t i = 0; i < count; ++i) op.values[op.value_count++] = values[i];
}

inline void report_as(DrawnOp& op, std::string_view name, std::initializer_list<double> values) {
  report_as(op, name, values.begin(), values.size());
}

inline void report_as(DrawnOp& op, std::string_view name, Rect rect) {
  report_as(op, name, {1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height});
}

class Op {
 public:
  template <class Kind>
  void assign(const Kind& parameters) {
    static_assert(std::is_trivially_copyable_v<Kind> && sizeof(Kind) <= sizeof parameters_);
    static constexpr Functions functions = {
        [](const Op& op, const OpFrame& at) { return op.as<Kind>().needs(at); },
        [](const Op& op, Canvas& canvas) { op.as<Kind>().apply(op.frame, canvas); },
        [](const Op& op, Point point) { return op.as<Kind>().map(op.frame, point); },
        [](const Op& op, DrawnOp& drawn) { op.as<Kind>().report(drawn); }};
    functions_ = &functions;
    new (parameters_) Kind(parameters);
  }

  // Unchecked: go by `role`.
  template <class Kind>
  const Kind& as() const {
    return *std::launder(reinterpret_cast<const Kind*>(parameters_));
  }

  Rect needs(Rect wanted) const {
    return functions_->needs(*this, {frame.input, frame.output, {}, wanted});
  }
  void apply(Canvas& canvas) const { functions_->apply(*this, canvas); }
  Point map(Point point) const { return functions_->map(*this, point); }

  DrawnOp report() const {
    DrawnOp drawn;
    drawn.step = step;
    drawn.input = frame.input;
    drawn.output = frame.output;
    functions_->report(*this, drawn);
    return drawn;
  }

  OpFrame frame;
  OpRole role;
  std::uint8_t step;      // the place of the top-level step that drew it
  std::uint8_t timer;     // which of the clock's steps its time counts for
  const char* step_name;  // for errors

 private:
  struct Functions {
    Rect (*needs)(const Op&, const OpFrame&);
    void (*apply)(const Op&, Canvas&);
    Point (*map)(const Op&, Point);
    void (*report)(const Op&, DrawnOp&);
  };

  const Functions* functions_;
  alignas(8) unsigned char parameters_[152];
};

}  // namespace detail
LANEFEED_END_NAMESPACE
