// Times every kernel on every instruction set present, or on the one that LANEFEED_ISA names.
// Flip and collate take turns with a memcpy of the larger of their input and output.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "cases.hpp"

namespace lf = lanefeed;

namespace {

// Seconds a call, once the caches hold this case's data.
double time_calls(bench::Buffers& buffers, const bench::Case& which, int calls) {
  if (calls > 1) buffers.run(which);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) {
    buffers.run(which);
    benchmark::ClobberMemory();
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

void measure(benchmark::State& state, const bench::Case& which, lf::Isa isa) {
  constexpr int calls = 8;
  lf::set_isa(isa);
  const bool resizes = which.name.rfind("resize", 0) == 0;
  const bench::Case copy = bench::memcpy_case(which.copy_bytes());
  bench::Buffers buffers(which.copy_bytes());
  buffers.run(which);
  std::vector<double> ratios;
  if (resizes) {
    while (state.KeepRunning()) state.SetIterationTime(time_calls(buffers, which, 1));
  } else {
    while (state.KeepRunningBatch(calls)) {
      const double seconds = time_calls(buffers, which, calls);
      state.SetIterationTime(seconds * calls);
      ratios.push_back(seconds / time_calls(buffers, copy, calls));
    }
    std::sort(ratios.begin(), ratios.end());
    state.counters["x_memcpy"] = ratios[ratios.size() / 2];
    state.counters["x_memcpy_q1"] = ratios[ratios.size() / 4];
    state.counters["x_memcpy_q3"] = ratios[ratios.size() * 3 / 4];
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(which.copy_bytes()));
  state.counters["pixels_per_second"] = {1.0 * which.size.width * which.size.height,
                                         benchmark::Counter::kIsIterationInvariantRate};
}

void add(const std::string& name, const bench::Case& which, lf::Isa isa) {
  benchmark::RegisterBenchmark(name.c_str(), measure, which, isa)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const lf::Isa chosen = lf::active_isa();
  const char* forced = std::getenv("LANEFEED_ISA");
  benchmark::AddCustomContext("default_isa", lf::isa_name(chosen));
  for (const std::size_t bytes : {150528, 301056, 602112}) {
    add(bench::memcpy_case(bytes).name, bench::memcpy_case(bytes), chosen);
  }
  for (const bench::Case& which : bench::all_cases()) {
    for (const lf::Isa isa : lf::available_isas()) {
      if (forced == nullptr || *forced == '\0' || isa == chosen)
        add(which.name + "/" + lf::isa_name(isa), which, isa);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const lf::Error& error) {
  std::fprintf(stderr, "bench-kernels: %s\n", error.what());
  return 1;
}
