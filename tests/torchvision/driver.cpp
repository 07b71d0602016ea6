// Runs cases for replay.py. It reads a line with a case, and a line with a file (or nothing, for a
// generated image). It answers with "error MESSAGE", or with "ok WIDTH HEIGHT BYTES" and then
// "X Y WIDTH HEIGHT FLIP" for each step, all on one line, followed by the output's bytes.
#include <fstream>
#include <iostream>
#include <iterator>

#include "pipeline/cases.hpp"

namespace {

namespace lf = lanefeed;

void answer(const std::string& line, const std::string& path, lf::Workspace& workspace) {
  const cases::Case job(line);
  const lf::Size size = job.pipeline.plan(job.size, job.rng).output_size();
  const cases::Output output(job.pipeline, size, job.output_channels);
  const auto run = [&] {
    if (path.empty()) {
      const lf::Image image = job.image();
      return job.pipeline.run(image, job.rng, workspace, output.slot);
    }
    std::ifstream file(path, std::ios::binary);
    const std::vector<std::uint8_t> encoded(std::istreambuf_iterator<char>(file), {});
    return job.pipeline.run(encoded, job.rng, workspace, output.slot);
  };
  const lf::Plan plan = run();

  std::cout << "ok " << size.width << ' ' << size.height << ' ' << output.bytes.size();
  for (const lf::Draw& draw : plan.draws()) {
    std::cout << ' ' << draw.crop.x << ' ' << draw.crop.y << ' ' << draw.crop.width << ' '
              << draw.crop.height << ' ' << static_cast<int>(draw.flip);
  }
  std::cout << '\n';
  std::cout.write(reinterpret_cast<const char*>(output.bytes.data()),
                  static_cast<std::streamsize>(output.bytes.size()));
}

}  // namespace

int main() {
  lf::Workspace workspace;
  for (std::string line, path; std::getline(std::cin, line) && std::getline(std::cin, path);) {
    try {
      answer(line, path, workspace);
    } catch (const lf::Error& error) {
      std::cout << "error " << error.what() << '\n';
    }
    std::cout.flush();
  }
}
