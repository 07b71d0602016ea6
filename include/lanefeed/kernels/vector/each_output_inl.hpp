// The walk over a FilterJob's outputs, which every vector level shares. Included once in each.

// What `Level::run` computes.
struct Output {
  InRows lines;
  Taps taps;                  // numbered from the first of those lines
  const std::int32_t* block;  // of weights
  std::ptrdiff_t slot;        // in the block
  const std::int32_t* bias;
  std::ptrdiff_t lanes;
  std::uint8_t* out;
};

// Asks for a cache line, and moves on to the next. A hint cannot fault, so it may overshoot.
HWY_INLINE void prefetch(std::uintptr_t& hint) {
  __builtin_prefetch(reinterpret_cast<const void*>(hint), 0, 2);
  hint += 64;
}

// A long run of hints stalls, so `Level::run` may spread some of them over its own loop.
template <class Level>
int filter(const FilterJob& job) {
  const Weights weights = job.weights;
  const InRows lines = job.lines;
  const std::ptrdiff_t first_line = job.first_line;
  const int end_tap = job.end_tap;
  OutRows out = job.out;
  const std::ptrdiff_t hint_bytes = job.prefetch.bytes_per_output;
  // With nothing to ask for, stray hints go to memory that is cached: a miss would cost a page
  // walk.
  std::uintptr_t hints_end = hint_bytes > 0 ? job.prefetch.start + job.first * hint_bytes
                                            : reinterpret_cast<std::uintptr_t>(lines.data);
  std::ptrdiff_t output = job.first;
  for (const int last = job.last; output < last && weights.end[output] <= end_tap;
       ++output, out.data = out[1]) {
    std::uintptr_t hint = hints_end;
    hints_end += hint_bytes;
    const int skipped = weights.begin[output] & -Level::depth;
    const std::ptrdiff_t line = static_cast<unsigned>(skipped) / Level::depth;
    Level::run({{lines[line - first_line], lines.stride},
                {weights.begin[output] - skipped, weights.end[output] - skipped},
                weights.values + (output >> 2) * weights.block_words,
                output & 3,
                weights.bias + 4 * output,
                job.lanes,
                out.data},
               hint);
    for (; hint < hints_end; prefetch(hint)) prefetch(hint);
  }
  return static_cast<int>(output);
}
