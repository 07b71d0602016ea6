// The command line of lanefeed-load.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "lanefeed/data/catalog.hpp"
#include "lanefeed/loader/options.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

namespace load {

enum class RecipeName { train, eval, deit, dino };
enum class Mode { load, sweep, check, doctor, help, version };

struct Flags {
  Mode mode = Mode::load;
  std::vector<std::string> data;
  std::string classes_from;
  lanefeed::CatalogOptions catalog;

  RecipeName recipe = RecipeName::train;
  lanefeed::PipelineOptions pipeline;
  lanefeed::LoaderOptions loader;
  std::uint64_t epochs = 1;
  double step_ms = 0;
  double sweep_seconds = 2;

  bool json = false;
  std::string save;
  std::string preview;
  std::string chart;
  std::string host_root;
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws UsageError.
Flags parse_flags(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace load
