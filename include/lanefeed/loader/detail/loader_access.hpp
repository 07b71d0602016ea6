// What the library's own wrappers may do with a Loader, beyond its public interface.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "lanefeed/loader/detail/caller_terms.hpp"
#include "lanefeed/loader/loader.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct LoaderAccess {
  static Loader make(std::shared_ptr<const Source> source, Pipeline pipeline,
                     const LoaderOptions& options, const CallerTerms& terms) {
    return {std::move(source), std::move(pipeline), options, terms};
  }

  // The epoch that it was drawn for. A synthetic batch is handed out in later ones too.
  static std::uint64_t epoch_of(const Batch& batch) { return batch.data_->epoch; }
};

}  // namespace detail
LANEFEED_END_NAMESPACE
