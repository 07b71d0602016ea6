// Times every kernel on every instruction set present, or on the one that LANEFEED_ISA names.
// Flip and collate take turns with a memcpy of the larger of their input and output.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "cases.hpp"
#include "table.hpp"

namespace lf = lanefeed;

namespace {

constexpr const char* help = R"(Usage: bench-kernels [FLAGS]

Times each of Lanefeed's kernels on one thread, on every instruction set that this host has, or on
the one that LANEFEED_ISA names. It prints a table of microseconds a call. For flip and collate,
x_memcpy is the starred column's time over that of a memcpy. A full run takes minutes.

  --benchmark_filter=REGEX     run the names that match, such as resize/bilinear or /neon_dot/
  --benchmark_list_tests       list the names
  --benchmark_min_time=X       seconds to spend on each; 0.5 by default
  --benchmark_repetitions=N    show the median of N runs
  --benchmark_out=FILE         also write JSON, with pixels and bytes a second
  --benchmark_format=FORMAT    console or json: Google Benchmark's own report, not the table

That report may warn that the "Library was built as DEBUG", as Debian's is. This is harmless: it is
about Google Benchmark's assertions, and not the kernels, which are optimized and timed by their own
clock. The exit status is 1 after an error, and 2 for an unknown flag or a filter that matches
nothing.

All of Google Benchmark's flags work:
)";

// Whether one of Google Benchmark's flags is given, which it also takes from the environment.
bool given(const std::vector<std::string>& arguments, std::string flag) {
  for (const std::string& argument : arguments) {
    if (argument.substr(0, argument.find('=')) == "--" + flag) return true;
  }
  for (char& c : flag) c = static_cast<char>(std::toupper(c));
  return std::getenv(flag.c_str()) != nullptr;
}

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

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  for (const std::string& argument : arguments) {
    if (argument != "--help" && argument != "-h") continue;
    std::fputs(help, stdout);
    benchmark::PrintDefaultHelp();
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  const lf::Isa chosen = lf::active_isa();
  const char* forced = std::getenv("LANEFEED_ISA");
  benchmark::AddCustomContext("default_isa", lf::isa_name(chosen));
  std::vector<lf::Isa> isas;
  std::vector<std::string> columns;
  for (const lf::Isa isa : lf::available_isas()) {
    if (forced != nullptr && *forced != '\0' && isa != chosen) continue;
    isas.push_back(isa);
    columns.emplace_back(lf::isa_name(isa));
  }

  bench::Table table(columns, lf::isa_name(chosen),
                     !given(arguments, "benchmark_enable_random_interleaving"));
  const auto add = [&](const std::string& name, const bench::Case& which, lf::Isa isa) {
    benchmark::RegisterBenchmark(name.c_str(), measure, which, isa)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
    table.add_cell(name, which.name, lf::isa_name(isa));
  };
  for (const std::size_t bytes : {150528, 301056, 602112}) {
    add(bench::memcpy_case(bytes).name, bench::memcpy_case(bytes), chosen);
  }
  for (const bench::Case& which : bench::all_cases()) {
    for (const lf::Isa isa : isas) add(which.name + "/" + lf::isa_name(isa), which, isa);
  }

  // The table has no place for what these ask for.
  const bool own_report = given(arguments, "benchmark_format") ||
                          given(arguments, "benchmark_counters_tabular") ||
                          given(arguments, "benchmark_perf_counters");
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks(own_report ? nullptr : &table);
  benchmark::Shutdown();
  if (matched == 0) {
    std::fputs("bench-kernels: the filter matches nothing; --benchmark_list_tests has the names\n",
               stderr);
    return 2;
  }
} catch (const lf::Error& error) {
  std::fprintf(stderr, "bench-kernels: %s\n", error.what());
  return 1;
}
