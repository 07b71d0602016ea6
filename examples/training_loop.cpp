// The whole job: a folder of class folders becomes shuffled, normalized batches.
#include <cstdint>
#include <cstdio>

#include <lanefeed/lanefeed.hpp>

namespace lf = lanefeed;

// Stands for the model.
void train_step(lf::BatchView<float> images, lf::Span<const std::int64_t> labels) {
  std::printf("%zu images; the first has label %lld\n", images.size(),
              static_cast<long long>(labels[0]));
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("Usage: training_loop FOLDER\n", stderr);
    return 2;
  }
  const lf::Pipeline train{lf::RandomResizedCrop(224), lf::RandomHorizontalFlip(),
                           lf::Normalize::imagenet()};
  lf::LoaderOptions options;
  options.batch_size = 64;
  options.shuffle = true;
  lf::Loader loader(lf::ImageFolder(argv[1]), train, options);

  for (int epoch = 0; epoch < 2; ++epoch) {
    for (const lf::Batch& batch : loader.epoch(epoch)) {
      train_step(batch.images<float>(), batch.labels());
    }
  }
} catch (const lf::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
