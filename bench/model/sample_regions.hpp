// The epochs of a recipe, as regions. It also compiles against the first release.
#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "lanefeed/lanefeed.hpp"
#include "region.hpp"

namespace bench {

using Photo = std::vector<std::uint8_t>;

inline std::vector<Photo> read_photos(char** first, char** last) {
  std::vector<Photo> photos;
  for (; first != last; ++first) {
    std::ifstream file(*first, std::ios::binary | std::ios::ate);
    if (!file) throw std::invalid_argument(std::string("cannot open ") + *first);
    Photo& photo = photos.emplace_back(static_cast<std::size_t>(file.tellg()));
    file.seekg(0).read(reinterpret_cast<char*>(photo.data()), static_cast<long>(photo.size()));
  }
  return photos;
}

inline lanefeed::Rng rng_of(std::size_t photo) { return lanefeed::Rng(0, 0, photo); }

// Both epochs have the same draws. The first one fills an empty index, as a loader's does.
// `make` gives the pipeline for some options, and `run` runs it on a photo.
template <class Make, class Run>
void trace_epochs(const std::vector<Photo>& photos, const Make& make, const Run& run) {
  lanefeed::Workspace workspace;
  lanefeed::Pipeline pipeline;
  const auto epoch = [&](std::size_t from) {
    for (std::size_t i = from; i < photos.size(); ++i)
      run(pipeline, photos[i], rng_of(i), workspace);
  };
  const auto first_epoch = [&](std::size_t from) {
    lanefeed::PipelineOptions options;
    options.decode.index = std::make_shared<lanefeed::SeekIndex>();
    pipeline = make(options);
    epoch(from);
  };
  // The last photo is the largest. It binds symbols, and grows the workspace.
  first_epoch(photos.size() - 1);
  traced_region("first", [&] { first_epoch(0); });
  traced_region("warm", [&] { epoch(0); });
}

}  // namespace bench
