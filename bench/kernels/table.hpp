// Prints a row for each kernel call, with a column for each instruction set.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace bench {

class Table : public benchmark::BenchmarkReporter {
 public:
  // `picked` is one of `isas`. Unless results come `in_order`, the rows wait for the last of them.
  Table(std::vector<std::string> isas, std::string picked, bool in_order)
      : isas_(std::move(isas)), picked_(std::move(picked)), in_order_(in_order) {}

  // Says where a benchmark's result goes. Rows stand in the order of their first cells.
  void add_cell(const std::string& benchmark, const std::string& row, const std::string& isa) {
    if (rows_.empty() || rows_.back().name != row) rows_.push_back({row, {}, 0});
    cells_[benchmark] = {rows_.size() - 1, isa};
    name_width_ = std::max(name_width_, static_cast<int>(row.size()));
  }

  bool ReportContext(const Context& context) override {
    std::stringstream host;
    PrintBasicContext(&host, context);
    for (std::string line; std::getline(host, line);) {
      if (line.find("built as DEBUG") != std::string::npos) {
        line = "Google Benchmark itself is a debug build, which does not affect these times.";
      }
      std::fprintf(stderr, "%s\n", line.c_str());
    }
    std::printf("\n%-*s", name_width_, "microseconds a call (* is Lanefeed's pick)");
    for (const std::string& isa : isas_) {
      std::printf(" %10s", (isa == picked_ ? "*" + isa : isa).c_str());
    }
    std::printf(" %9s\n", "x_memcpy");
    std::fflush(stdout);
    return true;
  }

  // The median of repetitions comes after them, and takes their place.
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median") continue;
      const auto& [row, isa] = cells_.at(run.run_name.function_name);
      if (in_order_) print_rows_before(row);
      rows_[row].microseconds[isa] =
          run.GetAdjustedRealTime() * 1e6 / benchmark::GetTimeUnitMultiplier(run.time_unit);
      const auto ratio = run.counters.find("x_memcpy");
      if (isa == picked_ && ratio != run.counters.end()) rows_[row].x_memcpy = ratio->second;
    }
  }

  void Finalize() override { print_rows_before(rows_.size()); }

 private:
  struct Row {
    std::string name;
    std::map<std::string, double> microseconds;
    double x_memcpy;
  };

  void print_rows_before(std::size_t end) {
    for (; printed_ < end; ++printed_) {
      const Row& row = rows_[printed_];
      if (row.microseconds.empty()) continue;
      std::printf("%-*s", name_width_, row.name.c_str());
      for (const std::string& isa : isas_) {
        const auto cell = row.microseconds.find(isa);
        if (cell == row.microseconds.end()) {
          std::printf(" %10s", "-");
        } else {
          std::printf(" %10.1f", cell->second);
        }
      }
      if (row.x_memcpy > 0) std::printf(" %9.2f", row.x_memcpy);
      std::puts("");
    }
    std::fflush(stdout);
  }

  std::vector<std::string> isas_;
  std::string picked_;
  bool in_order_;
  std::vector<Row> rows_;
  std::map<std::string, std::pair<std::size_t, std::string>> cells_;
  std::size_t printed_ = 0;
  int name_width_ = 42;
};

}  // namespace bench
