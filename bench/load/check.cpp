#include "check.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <future>
#include <map>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "json.hpp"
#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/codec/detail/decoder_access.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"

namespace load {
namespace {

namespace lf = lanefeed;

// Causes by sample number, so that the report has the data set's order.
using Findings = std::map<std::size_t, std::string>;

struct ByArea {
  bool operator()(lf::Size a, lf::Size b) const {
    const std::int64_t difference =
        std::int64_t{a.width} * a.height - std::int64_t{b.width} * b.height;
    return difference != 0 ? difference < 0 : a.width < b.width;
  }
};

struct Tally {
  void take(Tally&& other) {
    bad.merge(other.bad);
    damaged.merge(other.damaged);
    for (const auto& [format, count] : other.formats) formats[format] += count;
    for (const auto& [size, count] : other.sizes) sizes[size] += count;
    good += other.good;
    unlabelled += other.unlabelled;
    bytes += other.bytes;
  }

  // There must be a good sample.
  lf::Size median_size() const {
    auto size = sizes.begin();
    for (std::size_t passed = size->second; 2 * passed < good; passed += size->second) ++size;
    return size->first;
  }

  Findings bad;
  // The rest counts the samples that decode. These do so with some pixels made up.
  Findings damaged;
  std::map<std::string, std::size_t> formats;
  std::map<lf::Size, std::size_t, ByArea> sizes;
  std::size_t good = 0;
  std::size_t unlabelled = 0;
  std::uint64_t bytes = 0;
};

class Checker {
 public:
  Checker(const lf::Catalog& catalog, const lf::DecodeOptions& options)
      : catalog_(catalog), options_(options) {}

  Tally run(std::size_t threads) {
    std::vector<std::future<Tally>> workers;
    for (std::size_t i = 0; i < threads; ++i) {
      workers.push_back(std::async(std::launch::async, [this] { return work(); }));
    }
    const bool terminal = isatty(STDERR_FILENO) != 0;
    Tally total;
    for (std::future<Tally>& worker : workers) {
      while (terminal &&
             worker.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
        std::fprintf(stderr, "\rchecking: %zu of %zu", std::min(next_.load(), catalog_.size()),
                     catalog_.size());
      }
      total.take(worker.get());
    }
    if (terminal) std::fputs("\r\x1b[K", stderr);
    return total;
  }

 private:
  Tally work() {
    constexpr std::size_t read_ahead = 64;
    Tally tally;
    lf::Sample sample(options_.max_file_bytes);
    lf::Decoder decoder;
    for (std::size_t index = next_++; index < catalog_.size(); index = next_++) {
      catalog_.read_ahead(index + read_ahead);
      try {
        catalog_.read(index, sample);
        const lf::ImageInfo info = decode_and_discard(sample.bytes(), decoder);
        if (const char* damage = lf::detail::damage(decoder); *damage != '\0') {
          tally.damaged[index] = damage;
        }
        ++tally.good;
        ++tally.formats[info.format];
        ++tally.sizes[info.size];
        tally.unlabelled += catalog_.label(index) == lf::no_label ? 1 : 0;
        tally.bytes += sample.bytes().size();
      } catch (const lf::DataError& error) {
        tally.bad[index] = error.what();
      } catch (const std::bad_alloc&) {
        tally.bad[index] = "there is not enough memory to decode it";
      }
    }
    return tally;
  }

  lf::ImageInfo decode_and_discard(lf::Bytes bytes, lf::Decoder& decoder) const {
    constexpr int strip = 16;
    const lf::ImageInfo info = decoder.open(bytes, options_);
    lf::detail::RowReader& rows =
        lf::detail::read_window(decoder, {0, 0, info.size.width, info.size.height});
    for (int left = info.size.height; left > 0; left -= strip) rows.read(std::min(left, strip));
    return info;
  }

  const lf::Catalog& catalog_;
  const lf::DecodeOptions& options_;
  std::atomic<std::size_t> next_{0};
};

// A name may hold a line break, or a terminal's escape codes.
std::string on_one_line(const std::string& text) {
  std::string line;
  for (const unsigned char c : text) {
    line += c < ' ' ? lf::detail::formatted("\\x%02x", c) : std::string(1, static_cast<char>(c));
  }
  return line;
}

void print_text(const lf::Catalog& catalog, const Tally& tally) {
  for (const auto& [index, cause] : tally.bad) {
    std::printf("bad        %s: %s\n", on_one_line(catalog.name(index)).c_str(), cause.c_str());
  }
  for (const auto& [index, cause] : tally.damaged) {
    std::printf("damaged    %s: %s\n", on_one_line(catalog.name(index)).c_str(), cause.c_str());
  }
  std::printf("samples    %zu: %zu load, %zu bad\n", catalog.size(), tally.good, tally.bad.size());
  if (!tally.damaged.empty()) {
    std::printf("           %zu of those that load are damaged, and have some wrong pixels\n",
                tally.damaged.size());
  }
  if (!catalog.classes().empty()) std::printf("classes    %zu\n", catalog.classes().size());
  if (tally.unlabelled > 0) std::printf("no label   %zu\n", tally.unlabelled);
  if (catalog.left_out() > 0) {
    std::printf("left out   %zu, which are hidden or not images\n", catalog.left_out());
  }
  if (tally.good == 0) return;

  const char* lead = "formats   ";
  for (const auto& [format, count] : tally.formats) {
    std::printf("%s %zu %s", std::exchange(lead, ","), count, format.c_str());
  }
  const lf::Size smallest = tally.sizes.begin()->first;
  const lf::Size median = tally.median_size();
  const lf::Size largest = tally.sizes.rbegin()->first;
  std::printf("\nsizes      smallest %dx%d, median %dx%d, largest %dx%d\n", smallest.width,
              smallest.height, median.width, median.height, largest.width, largest.height);
  const auto bytes = static_cast<double>(tally.bytes);
  std::printf("bytes      %.1f MB, mean %.1f kB\n", bytes / 1e6,
              bytes / 1e3 / static_cast<double>(tally.good));
}

void print_json(const lf::Catalog& catalog, const Tally& tally) {
  const auto list = [&](const Findings& findings) {
    std::vector<JsonObject> files;
    for (const auto& [index, cause] : findings) {
      files.emplace_back().add("index", index).add("name", catalog.name(index)).add("cause", cause);
    }
    return files;
  };
  const auto object = [](lf::Size size) {
    return JsonObject().add("width", size.width).add("height", size.height);
  };
  JsonObject formats;
  for (const auto& [format, count] : tally.formats) formats.add(format, count);
  JsonObject sizes;
  if (tally.good > 0) {
    sizes.add("smallest", object(tally.sizes.begin()->first));
    sizes.add("median", object(tally.median_size()));
    sizes.add("largest", object(tally.sizes.rbegin()->first));
  }
  JsonObject json;
  json.add("samples", catalog.size()).add("good", tally.good);
  json.add("bad", list(tally.bad)).add("damaged", list(tally.damaged));
  json.add("classes", catalog.classes().size()).add("unlabelled", tally.unlabelled);
  json.add("left_out", catalog.left_out());
  json.add("formats", formats).add("sizes", sizes).add("bytes", tally.bytes);
  std::puts(json.text().c_str());
}

}  // namespace

int check(const lf::Catalog& catalog, const Flags& flags) {
  const std::size_t threads =
      lf::detail::place_workers(lf::detail::host_topology(), flags.loader.placement,
                                flags.loader.threads)
          .workers.size();
  const Tally tally = Checker(catalog, flags.pipeline.decode).run(threads);
  (flags.json ? print_json : print_text)(catalog, tally);
  return tally.bad.empty() ? 0 : 1;
}

}  // namespace load
