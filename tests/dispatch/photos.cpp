// photos FOLDER: writes the three JPEGs that work.cpp's loader reads.
#include <fstream>
#include <string>

#include "support/jpeg.hpp"

int main(int /*argc*/, char** argv) {
  for (int i = 0; i < 3; ++i) {
    const auto bytes = support::make_jpeg({160 + i, 120}, i);
    std::ofstream(std::string(argv[1]) + "/" + std::to_string(i) + ".jpg", std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()),
               static_cast<std::streamsize>(bytes.size()));
  }
}
