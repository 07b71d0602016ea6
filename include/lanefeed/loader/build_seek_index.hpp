// Builds a seek index ahead of training, as a file that all the ranks on a host share.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "lanefeed/codec/decode_options.hpp"
#include "lanefeed/data/source.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Called about ten times a second, on the thread that asked for the index, and once at the end.
/// `done` stays 0 while another process builds the file. It may throw, to cancel.
using IndexProgress = std::function<void(std::size_t done, std::size_t samples)>;

/// For `build_seek_index`.
struct IndexBuildOptions {
  /// 0 for as many as the CPUs and the quota can run.
  int threads = 0;
  /// Only its limits count: images past them are left out.
  DecodeOptions decode;
  /// By default, progress goes to standard error.
  IndexProgress on_progress;
};

/// Reads every sample of `source`, and writes a file for SeekIndex to use. Bad samples are left
/// out, in silence. The file appears whole or not at all.
///
/// Returns false, having built nothing, if `path` already holds an index of a source with the same
/// fingerprint. So of several threads or processes that start together, one builds and the others
/// wait. Any other index there is replaced. Throws Error if the file cannot be written, or if
/// something that is no index is in its place, and DataError if most samples cannot be read.
/// Thread-safe.
///
/// If it is cancelled, it waits for the reads that are under way, unless `source` is a Catalog.
bool build_seek_index(const Source& source, const std::string& path,
                      const IndexBuildOptions& options = {});

/// The same, but if it is cancelled it waits only a second. A thread that is left in a read keeps
/// `source` alive, and what that refers to must live as long.
bool build_seek_index(const std::shared_ptr<const Source>& source, const std::string& path,
                      const IndexBuildOptions& options = {});

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/loader/impl/build_seek_index.hpp"
#endif
