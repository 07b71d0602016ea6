#include "check.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "json.hpp"
#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/check_source.hpp"

namespace load {
namespace {

namespace lf = lanefeed;

void print_progress(std::size_t done, std::size_t samples) {
  if (done < samples) {
    std::fprintf(stderr, "\rchecking: %zu of %zu", done, samples);
  } else {
    std::fputs("\r\x1b[K", stderr);
  }
}

// A name may hold a line break, or a terminal's escape codes.
std::string on_one_line(const std::string& text) {
  std::string line;
  for (const unsigned char c : text) {
    line += c < ' ' ? lf::detail::formatted("\\x%02x", c) : std::string(1, static_cast<char>(c));
  }
  return line;
}

// The names show at once if the wrong folder was given, such as the parent of train and val.
void print_classes(const std::vector<std::string>& classes) {
  constexpr std::size_t most = 5;
  if (classes.empty()) return;
  std::printf("classes    %zu", classes.size());
  for (std::size_t i = 0; i < classes.size() && i < most; ++i) {
    std::printf("%s %s", i == 0 ? ":" : ",", on_one_line(classes[i]).c_str());
  }
  std::puts(classes.size() > most ? ", ..." : "");
}

void print_text(const lf::Catalog& catalog, const lf::CheckResult& result) {
  for (const lf::BadSample& sample : result.bad) {
    std::printf("bad        %s: %s\n", on_one_line(sample.name).c_str(), sample.cause.c_str());
  }
  for (const lf::BadSample& sample : result.damaged) {
    std::printf("damaged    %s: %s\n", on_one_line(sample.name).c_str(), sample.cause.c_str());
  }
  for (const std::string& warning : catalog.warnings()) {
    std::printf("warning    %s\n", on_one_line(warning).c_str());
  }
  std::printf("samples    %zu: %zu load, %zu bad\n", catalog.size(), result.good,
              result.bad.size());
  if (!result.damaged.empty()) {
    std::printf("           %zu of those that load are damaged, and may have some wrong pixels\n",
                result.damaged.size());
  }
  print_classes(catalog.classes());
  if (result.unlabelled > 0) std::printf("no label   %zu\n", result.unlabelled);
  if (catalog.left_out() > 0) {
    std::printf("left out   %zu, which are hidden or not images\n", catalog.left_out());
  }
  if (result.good == 0) return;

  const char* lead = "formats   ";
  for (const auto& [format, count] : result.formats) {
    std::printf("%s %zu %s", std::exchange(lead, ","), count, format.c_str());
  }
  std::printf("\nsizes      smallest %dx%d, median %dx%d, largest %dx%d\n", result.smallest.width,
              result.smallest.height, result.median.width, result.median.height,
              result.largest.width, result.largest.height);
  const auto bytes = static_cast<double>(result.bytes);
  std::printf("bytes      %.1f MB, mean %.1f kB\n", bytes / 1e6,
              bytes / 1e3 / static_cast<double>(result.good));
}

void print_json(const lf::Catalog& catalog, const lf::CheckResult& result) {
  const auto list = [&](const std::vector<lf::BadSample>& samples) {
    std::vector<JsonObject> files;
    for (const lf::BadSample& sample : samples) {
      files.emplace_back()
          .add("index", sample.index)
          .add("name", sample.name)
          .add("cause", sample.cause);
    }
    return files;
  };
  const auto object = [](lf::Size size) {
    return JsonObject().add("width", size.width).add("height", size.height);
  };
  JsonObject formats;
  for (const auto& [format, count] : result.formats) formats.add(format, count);
  JsonObject sizes;
  if (result.good > 0) {
    sizes.add("smallest", object(result.smallest));
    sizes.add("median", object(result.median));
    sizes.add("largest", object(result.largest));
  }
  JsonObject json;
  json.add("samples", catalog.size()).add("good", result.good);
  json.add("bad", list(result.bad)).add("damaged", list(result.damaged));
  json.add("classes", catalog.classes().size()).add("unlabelled", result.unlabelled);
  json.add("left_out", catalog.left_out()).add("warnings", catalog.warnings());
  json.add("formats", formats).add("sizes", sizes).add("bytes", result.bytes);
  std::puts(json.text().c_str());
}

}  // namespace

int check(const lf::Catalog& catalog, const Flags& flags) {
  lf::CheckOptions options;
  // As many as a loader with these flags would have.
  options.threads =
      static_cast<int>(lf::detail::place_workers(lf::detail::host_topology(),
                                                 flags.loader.placement, flags.loader.threads)
                           .workers.size());
  options.decode = flags.pipeline.decode;
  options.decode.libjpeg_only = !flags.loader.index.enabled;
  if (isatty(STDERR_FILENO) != 0) options.on_progress = print_progress;
  const lf::CheckResult result = lf::check_source(catalog, options);
  (flags.json ? print_json : print_text)(catalog, result);
  return result.bad.empty() ? 0 : 1;
}

}  // namespace load
