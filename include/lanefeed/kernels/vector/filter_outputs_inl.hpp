// The walk over a FilterJob's outputs, which every vector level shares. Included once in each.
//
// `Level::run` computes one output. Its taps are numbered from the first of its lines, and its
// weights are those of `slot` in `block`. It needs at least `Level::least_lanes` lanes.

template <class Level>
int filter(const FilterJob& job) {
  const Weights weights = job.weights;
  const InRows lines = job.lines;
  const int first_line = job.first_line;
  const int end_tap = job.end_tap;
  const std::ptrdiff_t lanes = greater(job.lanes, Level::least_lanes);
  const bool narrow = job.lanes < Level::least_lanes;
  std::uint8_t wide[Level::least_lanes];
  OutRows out = job.out;
  std::ptrdiff_t output = job.first;
  for (const int last = job.last; output < last && weights.end[output] <= end_tap;
       ++output, out.data = out[1]) {
    const int skipped = weights.begin[output] & -Level::depth;
    const int line = static_cast<int>(static_cast<unsigned>(skipped) / Level::depth);
    Level::run({lines[line - first_line], lines.stride},
               {weights.begin[output] - skipped, weights.end[output] - skipped},
               weights.values + (output >> 2) * weights.block_words, static_cast<int>(output & 3),
               weights.bias + 4 * output, lanes, narrow ? wide : out.data);
    if (HWY_UNLIKELY(narrow)) std::memcpy(out.data, wide, job.lanes);
  }
  return static_cast<int>(output);
}
