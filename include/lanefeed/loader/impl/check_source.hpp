#pragma once

#include <cstddef>

#include "lanefeed/host/detail/place.hpp"
#include "lanefeed/host/detail/system.hpp"
#include "lanefeed/loader/check_source.hpp"
#include "lanefeed/loader/detail/source_checker.hpp"

LANEFEED_BEGIN_NAMESPACE

LANEFEED_INLINE CheckResult check_source(const Source& source, const CheckOptions& options) {
  PlacementOptions whole_host;
  whole_host.local_world_size = 1;
  const std::size_t threads =
      detail::place_workers(detail::host_topology(), whole_host, options.threads).workers.size();
  return detail::SourceChecker(source, options).run(threads);
}

LANEFEED_END_NAMESPACE
