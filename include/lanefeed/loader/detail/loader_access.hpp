// What the library's own wrappers may do with a Loader, beyond its public interface.
#pragma once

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
};

}  // namespace detail
LANEFEED_END_NAMESPACE
