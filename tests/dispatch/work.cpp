// Uses the library as a caller would. With FOLDER defined, that includes the loader.
#include "work.hpp"

#if defined(FOLDER)
#include <lanefeed/lanefeed.hpp>
#else
#include <lanefeed/kernels.hpp>
#endif

#if !defined(WORK)
#define WORK plain_work
#endif

namespace lf = lanefeed;

const char* WORK(lf::ImageView<const std::uint8_t> in, lf::ImageView<std::uint8_t> out,
                 float* floats) {
  lf::Resizer resize(lf::Filter::lanczos);
  resize(lf::crop(in, {1, 1, 100, 80}), out);
  lf::collate(out, lf::TensorView<float>(floats, out.size(), 3), lf::Normalize::imagenet());
#if defined(FOLDER)
  lf::LoaderOptions options;
  options.batch_size = 2;
  options.threads = 2;
  options.shuffle = true;
  options.dtype = lf::DType::float32;
  const lf::Pipeline train{lf::RandomResizedCrop(64), lf::RandomHorizontalFlip(),
                           lf::Normalize::imagenet()};
  lf::Loader loader(lf::ImageFolder(FOLDER), train, options);
  std::size_t images = 0;
  for (const int epoch : {0, 1}) {
    for (const lf::Batch& batch : loader.epoch(epoch)) images += batch.labels().size();
  }
  if (images != 6) return "not three images an epoch";
#endif
  return lf::isa_name(lf::active_isa());
}
