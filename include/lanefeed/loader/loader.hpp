// Threads that turn a source into batches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "lanefeed/data/source.hpp"
#include "lanefeed/loader/epoch.hpp"
#include "lanefeed/loader/options.hpp"
#include "lanefeed/loader/report.hpp"
#include "lanefeed/pipeline/pipeline.hpp"

LANEFEED_BEGIN_NAMESPACE

namespace detail {
struct CallerTerms;
struct LoaderAccess;
}  // namespace detail

/// The same source, pipeline and options give the same batches, for any number of threads.
///
/// Use it from one thread at a time, except for `report`. It calls none of the caller's functions
/// while it holds a lock, so they may take one of their own, such as Python's GIL, which the caller
/// must then release while waiting, closing or destroying. In the child of a fork, it throws Error
/// when used, and is safe to close or destroy. Movable.
class Loader {
 public:
  /// Starts and pins the workers, which sleep until an epoch is asked for. Throws ArgumentError for
  /// an empty source or an impossible option, and Error if the threads cannot be started.
  Loader(std::shared_ptr<const Source> source, Pipeline pipeline,
         const LoaderOptions& options = {});

  /// The same, with a source of its own.
  template <class S, class = std::enable_if_t<std::is_base_of_v<Source, S>>>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): only a Catalog copies when it is moved
  Loader(S source, Pipeline pipeline, const LoaderOptions& options = {})
      : Loader(std::make_shared<S>(std::move(source)), std::move(pipeline), options) {}

  Loader(Loader&& other) noexcept = default;
  Loader& operator=(Loader&& other) noexcept = default;

  /// Closes, waiting for each sample in hand until its time-out, or for one second if there has
  /// been a TimeoutError.
  ~Loader() = default;

  /// Starts an epoch, and ends the one before. Its first batches are ready if it follows that one;
  /// anything else that was prefetched is thrown away. Nothing is prefetched past the end of a
  /// caller's `order`. Throws ArgumentError if that names a sample that the source lacks.
  Epoch epoch(std::uint64_t number, std::optional<Order> order = std::nullopt);

  /// One line of ASCII that says how far the consumer has got. Any rank can resume from it.
  std::string state() const;

  /// Starts the rest of the epoch in `state`, which may be nothing. If that had a caller's `order`,
  /// give it again. Throws DataError if the state is damaged or from a later release, and
  /// ArgumentError if it is for another data set, recipe, order or batch size.
  Epoch resume(const std::string& state, std::optional<Order> order = std::nullopt);

  /// The batches in this rank's epoch, without a caller's order.
  std::size_t size() const;

  /// Safe to call from any thread at any time, even while the consumer waits.
  Report report() const;

  /// Stops the workers, and waits at most `seconds` for the samples that they have in hand. Returns
  /// false if it left some behind: those keep the source and the pipeline alive, and end when their
  /// calls return, without writing a batch. After that, only `state`, `size` and `report` work.
  bool close(double seconds);

 private:
  friend struct detail::LoaderAccess;

  Loader(std::shared_ptr<const Source> source, Pipeline pipeline, const LoaderOptions& options,
         const detail::CallerTerms& terms);
  detail::LoaderImpl& impl() const;

  std::shared_ptr<detail::LoaderImpl> impl_;
};

LANEFEED_END_NAMESPACE

#if LANEFEED_WITH_DEFINITIONS
#include "lanefeed/loader/impl/loader.hpp"
#endif
