// A contact sheet of one batch.
#pragma once

#include <string>

#include "lanefeed/kernels/normalize.hpp"
#include "lanefeed/loader/batch.hpp"
#include "output_file.hpp"

namespace load {

class Preview {
 public:
  // Opens the file, so that a wrong path fails before the loading. Its extension picks the format.
  explicit Preview(const std::string& path);

  // `normalize` is undone, if the batch holds floats. Call it once.
  void write(const lanefeed::Batch& batch, const lanefeed::Normalize& normalize);

 private:
  bool png_;
  OutputFile file_;
};

}  // namespace load
