// Public test files against the real Pillow's digests, which make_digests.py takes.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "codec/decoding.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/jpeg.hpp"

namespace lf = lanefeed;
using namespace support;

namespace {

std::uint32_t digest(const lf::Image& image) {
  const auto bytes = static_cast<std::size_t>(image.view().row_bytes()) * image.size().height;
  return crc32({image.view().data(), bytes});
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

// The words that this file's refusal must hold, or null if it must decode.
const char* allowed_refusal(const std::string& name, bool pillow_refuses) {
#ifndef LANEFEED_WITH_PNG
  if (has(name, ".png") && !has(name, ".jpg")) return "LANEFEED_WITH_PNG";
#endif
#ifndef LANEFEED_WITH_WEBP
  if (has(name, ".webp")) return "LANEFEED_WITH_WEBP";
#endif
  if (has(name, "_dnl")) return "height is given after its scan";
  if (has(name, "jpegsuite") && !has(name, "x8_")) return "-bit JPEG";
  if (has(name, "lossless_huffman") && (pillow_refuses || LIBJPEG_TURBO_VERSION_NUMBER < 3000000)) {
    return "lossless JPEG";
  }
  return nullptr;
}

// Returns what became of the file.
std::string check_file(const ByteVector& bytes, const std::string& name, std::istream& expected) {
  std::string size;
  std::uint32_t rgb = 0;
  std::uint32_t gray = 0;
  std::uint32_t upright = 0;
  expected >> size >> std::hex >> rgb >> gray >> upright;
  const bool pillow_refuses = size == "refused";
  if (const char* cause = allowed_refusal(name, pillow_refuses)) {
    check_has(decode_error(bytes), cause);
    return pillow_refuses ? "refused, as by Pillow" : "refused by name, though Pillow decodes it";
  }

  lf::Decoder decoder;
  lf::Image whole(decoder.open(bytes).size, 3);
  decoder.decode(whole);
  const bool large = bytes.size() > 200'000;
  check_windows(decoder, whole, large ? 3 : 24);
  if (pillow_refuses) {
    CHECK(has(name, "arithmetic"));
    CHECK(same_pixels(whole, decode_with_libjpeg(bytes)));
    return "equal to libjpeg-turbo, where Pillow refuses";
  }

  CHECK(std::to_string(whole.size().width) + 'x' + std::to_string(whole.size().height) == size);
  CHECK(digest(whole) == rgb);
  // Pillow loads a Huffman-coded file of one scan that has zeros in place of its end marker.
  if (has(name, "jpegsuite") && has(name, "grayscale") && !has(name, "progressive") &&
      !has(name, "arithmetic")) {
    ByteVector unmarked(bytes.begin(), bytes.end() - 2);
    unmarked.resize(bytes.size() + 20);
    CHECK(digest(lf::decode(unmarked)) == rgb);
  }
  lf::DecodeOptions options;
  options.color = lf::Color::gray;
  CHECK(digest(lf::decode(bytes, options)) == gray);
  options = {};
  options.exif_orientation = true;
  CHECK(digest(lf::decode(bytes, options)) == upright);
  return "equal to Pillow";
}

}  // namespace

TEST_CASE("each public test file gives Pillow's bytes, or an error that names its feature") {
  const char* data = std::getenv("LANEFEED_TEST_DATA");
  if (data == nullptr) {
    std::puts("skipped the format conformance test: LANEFEED_TEST_DATA is not set");
    return;
  }
  std::map<std::string, int> outcomes;
  std::ifstream digests(LANEFEED_TEST_SOURCE_DIR "/codec/pillow_digests.txt");
  for (std::string line; std::getline(digests, line);) {
    std::istringstream fields(line);
    std::string name;
    fields >> name;
    INFO(name);
    const ByteVector bytes = read_file(std::string(data) + "/formats/" + name);
    ++outcomes[name.substr(0, name.find('/')) + ": " + check_file(bytes, name, fields)];
  }
  CHECK(!outcomes.empty());
  for (const auto& [outcome, count] : outcomes) std::printf("%4d %s\n", count, outcome.c_str());
}
