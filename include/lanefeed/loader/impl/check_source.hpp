#pragma once

#include <cstddef>
#include <memory>

#include "lanefeed/loader/check_source.hpp"
#include "lanefeed/loader/detail/source_checker.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE CheckResult check_source(const Source& source, const CheckOptions& options) {
  return check_source(detail::copied_or_borrowed(source), options);
}

LANEFEED_INLINE CheckResult check_source(const std::shared_ptr<const Source>& source,
                                         const CheckOptions& options) {
  if (!source) detail::fail<ArgumentError>("the source is null");
  const auto progress = [&, samples = source->size()](std::size_t done) {
    if (options.on_progress) options.on_progress(done, samples);
  };
  const auto checker = std::make_shared<detail::SourceChecker>(source, options.decode);
  checker->run(detail::threads_for_pass(options.threads), progress);
  progress(source->size());
  return checker->result();
}

LANEFEED_END_NAMESPACE
