// lanefeed-load: loads a data set as training would, and reports the rate and what limits it.

#include <sys/utsname.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "check.hpp"
#include "flags.hpp"
#include "json.hpp"
#include "lanefeed/data/open_catalog.hpp"
#include "lanefeed/data/tar_shards.hpp"
#include "lanefeed/host/placement.hpp"
#include "lanefeed/simd/isa.hpp"
#include "run.hpp"
#include "sample_set.hpp"
#include "sweep.hpp"

namespace load {
namespace {

namespace lf = lanefeed;

std::string version() {
  return lf::detail::formatted("%d.%d.%d", LANEFEED_VERSION_MAJOR, LANEFEED_VERSION_MINOR,
                               LANEFEED_VERSION_PATCH);
}

lf::Catalog open_catalog(const Flags& flags) {
  lf::CatalogOptions options = flags.catalog;
  if (!flags.classes_from.empty()) {
    // The flags describe DATA, and need not suit this one.
    options.on_warning = [](const std::string& /*message*/) {};
    options.classes = lf::open_catalog(flags.classes_from, options).classes();
    if (options.classes.empty()) {
      throw std::runtime_error(flags.classes_from + " has no class names to take");
    }
  }
  options.on_warning = [&flags](const std::string& message) {
    // A check lists them among its results.
    if (flags.mode != Mode::check) std::fprintf(stderr, "lanefeed-load: %s\n", message.c_str());
  };
  // A shell has expanded a pattern of shards.
  if (flags.data.size() > 1) return lf::TarShards::from_paths(flags.data, options);
  return lf::open_catalog(flags.data.front(), options);
}

DataSet open_data(const Flags& flags) {
  if (flags.data.empty()) {
    std::fputs("lanefeed-load: no DATA was given, so this loads a synthetic sample set\n", stderr);
    return {std::make_shared<lf::FunctionSource>(make_sample_set()), "synthetic sample set", true,
            sample_set_classes, 0};
  }
  const auto catalog = std::make_shared<lf::Catalog>(open_catalog(flags));
  return {catalog, flags.data.front(), false, catalog->classes().size(), catalog->left_out()};
}

void doctor(const Flags& flags) {
  const std::string placement =
      lf::describe_placement(flags.loader.placement, flags.loader.threads, flags.host_root);
  const char* const isa = lf::isa_name(lf::active_isa());
  std::vector<std::string> isas;
  for (const lf::Isa available : lf::available_isas()) isas.emplace_back(lf::isa_name(available));
  utsname system{};
  uname(&system);
  const std::string host =
      lf::detail::formatted("%s %s on %s", system.sysname, system.release, system.machine);
  if (flags.json) {
    JsonObject json;
    json.add("version", version()).add("host", host).add("isa", isa).add("available_isas", isas);
    std::puts(json.add("placement", placement).text().c_str());
    return;
  }
  std::printf("lanefeed       %s\nhost           %s\n", version().c_str(), host.c_str());
  std::printf("instructions   %s (available:", isa);
  for (const std::string& name : isas) std::printf(" %s", name.c_str());
  std::puts(")");
  const char* const forced = std::getenv("LANEFEED_ISA");
  if (forced != nullptr && *forced != '\0') {
    std::puts("               forced by LANEFEED_ISA");
  } else if (lf::detail::mixes_in_sve()) {
    std::printf("               with sve for %s, where it is modelled as faster\n",
                lf::detail::sve_kernel_names);
  } else if (lf::active_isa() == lf::Isa::neon_dot &&
             std::find(isas.begin(), isas.end(), "sve") != isas.end()) {
    std::puts(
        "               not SVE: its vectors are no longer than NEON's here, and it is modelled "
        "as\n"
        "               no faster. LANEFEED_ISA=sve tries it.");
  }
  if (!flags.host_root.empty()) std::printf("topology from  %s\n", flags.host_root.c_str());
  std::fputs(placement.c_str(), stdout);
}

int dispatch(const Flags& flags) {
  switch (flags.mode) {
    case Mode::help:
      std::fputs(help_text().c_str(), stdout);
      break;
    case Mode::version:
      std::printf("lanefeed-load %s\n", version().c_str());
      break;
    case Mode::doctor:
      doctor(flags);
      break;
    case Mode::check:
      return check(open_catalog(flags), flags);
    case Mode::sweep:
      sweep(open_data(flags), flags);
      break;
    case Mode::load:
      run(open_data(flags), flags);
      break;
  }
  return 0;
}

}  // namespace
}  // namespace load

int main(int argc, char** argv) {
  try {
    const int status = load::dispatch(load::parse_flags({argv + 1, argv + argc}));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write to standard output");
    }
    return status;
  } catch (const load::UsageError& error) {
    std::fprintf(stderr, "lanefeed-load: %s (see --help)\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanefeed-load: %s\n", error.what());
    return 1;
  }
}
