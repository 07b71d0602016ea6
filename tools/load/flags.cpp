#include "flags.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <utility>

#include "lanefeed/core/detail/fields.hpp"

namespace load {
namespace {

namespace lf = lanefeed;

// A flag's argument, which converts itself or says what it should have been.
struct Value {
  std::string flag;
  std::string text;
  std::string_view choices;

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw UsageError(flag + " takes " + wanted + ", not \"" + text + "\"");
  }

  template <class T>
  void whole(T& out, int least = 0) const {
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, out);
    if (result.ec != std::errc() || result.ptr != end || out < static_cast<T>(least)) {
      refuse("a whole number from " + std::to_string(least) + " to " +
             std::to_string(std::numeric_limits<T>::max()));
    }
  }

  double real() const {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    if (*end != '\0' || !std::isfinite(number) || number < 0) refuse("a number that is 0 or more");
    return number;
  }

  int choice() const {
    const auto names = lf::detail::fields_of(choices, '|');
    const auto name = std::find(names.begin(), names.end(), text);
    if (name == names.end()) refuse(std::string(choices));
    return static_cast<int>(name - names.begin());
  }

  // The choices stand in the order of the enumerators.
  template <class Enum>
  void choose(Enum& out, int first = 0) const {
    out = static_cast<Enum>(first + choice());
  }
};

lf::Column column_of(const Value& value) {
  if (value.text == "auto") return {};
  if (value.text == "none") return lf::Column::none();
  if (value.text.find_first_not_of("-0123456789") != std::string::npos) return value.text;
  int number = 0;
  value.whole(number);
  return number;
}

// A guess at one of the choices must not become the name of a file.
void choose_index(const Value& value, lf::LoaderOptions& options) {
  options.index.enabled = value.text != "off";
  options.index.path.clear();
  if (value.text == "off" || value.text == "memory") return;
  std::string word = value.text;
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto guesses = lf::detail::fields_of(
      "off|none|null|no|n|false|0|never|disable|disabled|on|yes|y|true|1|always|enable|enabled|"
      "auto|default|memory|in-memory|mem|ram|disk|file",
      '|');
  if (std::find(guesses.begin(), guesses.end(), word) != guesses.end()) {
    throw UsageError(value.flag + " takes " + std::string(value.choices) + ", not \"" + value.text +
                     "\"; for a file of that name, write ./" + value.text);
  }
  options.index.path = value.text;
}

// With no name, it is a heading.
struct Flag {
  std::string_view name;
  std::string_view value;
  std::string_view help;
  void (*apply)(Flags&, const Value&);
};

using F = Flags&;
using V = const Value&;

// clang-format off
const Flag all_flags[] = {
  {"", "", "Batches", nullptr},
  {"--recipe", "train|eval|deit|dino",
   "train (the default): shuffled, RandomResizedCrop(224) and flip;\n"
   "eval: in order, Resize(256) and CenterCrop(224);\n"
   "deit: train, with timm's RandAugment, and erasing of floats;\n"
   "dino: DINOv2's 2 views of 224 pixels and 8 of 96",
   [](F f, V v) { v.choose(f.recipe); }},
  {"--dtype", "u8|f32|f16|bf16", "u8 by default, or f32 for deit and dino;\n"
                                 "floats are normalized for ImageNet",
   [](F f, V v) { v.choose(f.loader.dtype.emplace()); }},
  {"--layout", "nchw|nhwc", "nchw by default", [](F f, V v) { v.choose(f.loader.layout); }},
  {"--batch-size", "N", "64 by default", [](F f, V v) { v.whole(f.loader.batch_size, 1); }},
  {"--drop-last", "", "leave out a short last batch", [](F f, V) { f.loader.drop_last = true; }},
  {"--epochs", "N", "1 by default", [](F f, V v) { v.whole(f.epochs, 1); }},
  {"--seed", "N", "of the shuffle and the crops; 0 by default",
   [](F f, V v) { v.whole(f.loader.seed); }},
  {"--pillow", "12|13", "whose bytes to give; 13 by default",
   [](F f, V v) { v.choose(f.pipeline.pillow, 12); }},
  {"--rank", "N", "load this rank's shard", [](F f, V v) { v.whole(f.loader.rank); }},
  {"--world-size", "N", "of this many", [](F f, V v) { v.whole(f.loader.world_size, 1); }},
  {"--sharding", "pad|drop|exact", "when samples do not divide among ranks; pad by default",
   [](F f, V v) { v.choose(f.loader.sharding); }},

  {"", "", "Data", nullptr},
  {"--root", "DIR", "where a list's relative paths start", [](F f, V v) { f.catalog.root = v.text; }},
  {"--path-column", "COLUMN", "a list's column of paths: a name, or a number from 0",
   [](F f, V v) { f.catalog.path_column = column_of(v); }},
  {"--label-column", "COLUMN|none", "the same for its labels; in shards, such as txt or json.label",
   [](F f, V v) { f.catalog.label_column = column_of(v); }},
  {"--suffix", "TEXT", "add it to each path of a list, such as .jpg", [](F f, V v) { f.catalog.suffix = v.text; }},
  {"--folder-labels", "", "in a list or shards, an image's folder is its class",
   [](F f, V) { f.catalog.folder_labels = true; }},
  {"--mask-column", "COLUMN", "a list's column of masks; in shards, such as mask.png",
   [](F f, V v) { f.catalog.mask_column = column_of(v); }},
  {"--mask-root", "DIR", "where the masks' relative paths start", [](F f, V v) { f.catalog.mask_root = v.text; }},
  {"--mask-suffix", "TEXT", "add it to each mask's path, such as .png", [](F f, V v) { f.catalog.mask_suffix = v.text; }},
  {"--classes-from", "DATA", "label the classes as that data set does",
   [](F f, V v) { f.classes_from = v.text; }},
  {"--color", "rgb|gray", "what to decode to; rgb by default",
   [](F f, V v) {
     f.pipeline.decode.color = v.choice() == 0 ? lf::Color::rgb : lf::Color::gray;
   }},
  {"--exif-orientation", "", "turn images upright by their EXIF tag",
   [](F f, V) { f.pipeline.decode.exif_orientation = true; }},
  {"--accept-truncated", "", "decode what there is of a file that is cut short",
   [](F f, V) { f.pipeline.decode.accept_truncated = true; }},
  {"--scaled-jpeg", "", "decode large JPEGs at a smaller size: not exact, and often slower",
   [](F f, V) { f.pipeline.decode.scaled_jpeg = true; }},
  {"--max-pixels", "N", "refuse larger images",
   [](F f, V v) { v.whole(f.pipeline.decode.max_pixels, 1); }},
  {"--max-file-bytes", "N", "refuse larger files",
   [](F f, V v) { v.whole(f.pipeline.decode.max_file_bytes, 1); }},
  {"--max-scans", "N", "refuse progressive JPEGs with more scans",
   [](F f, V v) { v.whole(f.pipeline.decode.max_scans, 1); }},
  {"--on-error", "fail|skip", "stop at a bad sample (the default), or load another in its place",
   [](F f, V v) { v.choose(f.loader.on_error); }},
  {"--max-bad-share", "X", "give up skipping past this share, and 10 samples; 0.01 by default",
   [](F f, V v) { f.loader.max_bad_share = v.real(); }},
  {"--timeout-seconds", "X", "for one sample, or 0 for none; 120 by default",
   [](F f, V v) { f.loader.timeout_seconds = v.real(); }},

  {"", "", "Workers", nullptr},
  {"--threads", "N", "by default, as many as the CPUs and the quota can run",
   [](F f, V v) { v.whole(f.loader.threads); }},
  {"--prefetch", "N", "batches loaded ahead; by default 2, or more for small batches",
   [](F f, V v) { v.whole(f.loader.prefetch); }},
  {"--index", "off|memory|FILE", "the JPEG seek index: off, in memory (the default),\n"
                                 "or a file that ranks share, which is built if it is missing",
   [](F f, V v) { choose_index(v, f.loader); }},
  {"--index-max-bytes", "N", "the most memory for the index; by default, an eighth of the rank's",
   [](F f, V v) { v.whole(f.loader.index.max_bytes); }},
  {"--pinning", "node|core|off", "node by default",
   [](F f, V v) { v.choose(f.loader.placement.pinning); }},
  {"--cpus", "LIST|all", "such as 0-15,32; by default those that this program was given",
   [](F f, V v) { f.loader.placement.cpus = v.text; }},
  {"--node", "N", "keep to one NUMA node",
   [](F f, V v) { v.whole(f.loader.placement.node.emplace()); }},
  {"--local-rank", "N", "take this rank's part of the host's CPUs",
   [](F f, V v) { v.whole(f.loader.placement.local_rank); }},
  {"--local-world-size", "N", "of this many; by default both come from the launcher",
   [](F f, V v) { v.whole(f.loader.placement.local_world_size, 1); }},

  {"", "", "Measuring", nullptr},
  {"--step-ms", "MS", "sleep this long with each batch, as a model would",
   [](F f, V v) { if ((f.step_ms = v.real()) > 1e9) v.refuse("at most 1e9"); }},
  {"--sweep", "", "measure from one thread to all, or to --threads, with and without\n"
                  "pinning, and say where scaling stops and why",
   [](F f, V) { f.mode = Mode::sweep; }},
  {"--sweep-seconds", "X", "for each run of a sweep; 2 by default",
   [](F f, V v) { if ((f.sweep_seconds = v.real()) > 3600) v.refuse("at most 3600"); }},
  {"--synthetic", "", "hand out one ready batch at every step",
   [](F f, V) { f.loader.synthetic = true; }},

  {"", "", "Output", nullptr},
  {"--json", "", "print one JSON object", [](F f, V) { f.json = true; }},
  {"--save", "FILE.npy", "the last epoch's images, as delivered (bf16 as uint16 bits);\n"
                         "further views go to FILE.view1.npy and so on",
   [](F f, V v) { f.save = v.text; }},
  {"--preview", "FILE", "a contact sheet of the first batch: .png or .jpg",
   [](F f, V v) { f.preview = v.text; }},
  {"--chart", "FILE.svg", "a sweep's chart, as a picture",
   [](F f, V v) {
     if (v.text.size() < 4 || v.text.substr(v.text.size() - 4) != ".svg") v.refuse("a .svg file");
     f.chart = v.text;
   }},

  {"", "", "Instead of loading", nullptr},
  {"--check", "", "decode all of DATA, list the bad files, and sum up formats and sizes",
   [](F f, V) { f.mode = Mode::check; }},
  {"--doctor", "", "show the host, the instruction set, the placement and any warnings",
   [](F f, V) { f.mode = Mode::doctor; }},
  {"--host-root", "DIR", "with --doctor: read a copy of some host's /sys and /proc from DIR",
   [](F f, V v) { f.host_root = v.text; }},
  {"--version", "", "show the version", [](F f, V) { f.mode = Mode::version; }},
  {"--help", "", "show this", [](F f, V) { f.mode = Mode::help; }},
};
// clang-format on

const Flag& find_flag(const std::string& name) {
  for (const Flag& flag : all_flags) {
    if (flag.name == (name == "-h" ? "--help" : name)) return flag;
  }
  throw UsageError("there is no flag " + name);
}

void check_combination(const Flags& flags) {
  if (flags.mode == Mode::check && flags.data.empty()) throw UsageError("--check needs DATA");
  if (flags.mode != Mode::doctor && !flags.host_root.empty()) {
    throw UsageError("--host-root needs --doctor");
  }
  if (flags.mode != Mode::sweep && !flags.chart.empty()) throw UsageError("--chart needs --sweep");
  if (flags.mode == Mode::sweep &&
      (flags.loader.synthetic || !flags.save.empty() || !flags.preview.empty())) {
    throw UsageError("--sweep cannot go with --synthetic, --save or --preview");
  }
  if (flags.mode != Mode::load && !(flags.save.empty() && flags.preview.empty())) {
    throw UsageError("--save and --preview need a run that loads batches");
  }
}

}  // namespace

Flags parse_flags(const std::vector<std::string>& arguments) {
  Flags flags;
  flags.loader.batch_size = 64;
  bool only_data = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (only_data || argument.size() < 2 || argument[0] != '-') {
      flags.data.push_back(argument);
      continue;
    }
    if (argument == "--") {
      only_data = true;
      continue;
    }
    const std::size_t equals = argument.find('=');
    Value value{argument.substr(0, equals), {}, {}};
    const Flag& flag = find_flag(value.flag);
    value.choices = flag.value;
    if (equals != std::string::npos) {
      if (flag.value.empty()) throw UsageError(value.flag + " takes no value");
      value.text = argument.substr(equals + 1);
    } else if (!flag.value.empty() && i + 1 < arguments.size() &&
               arguments[i + 1].compare(0, 2, "--") != 0) {
      value.text = arguments[++i];
    }
    if (!flag.value.empty() && value.text.empty()) {
      throw UsageError(value.flag + " needs a value: " + std::string(flag.value));
    }
    flag.apply(flags, value);
    if (flags.mode == Mode::help) return flags;
  }
  if (!flags.loader.dtype) {
    const bool floats = flags.recipe == RecipeName::deit || flags.recipe == RecipeName::dino;
    flags.loader.dtype = floats ? lf::DType::float32 : lf::DType::uint8;
  }
  check_combination(flags);
  flags.loader.shuffle = flags.recipe != RecipeName::eval;
  return flags;
}

std::string help_text() {
  std::string text =
      "Usage: lanefeed-load [DATA] [FLAGS]\n\n"
      "Loads DATA into training batches, and reports the rate and what limits it. DATA is a "
      "folder\n"
      "of images, a list file or tar shards. Without it, a small synthetic set is loaded.\n";
  constexpr std::size_t column = 29;
  for (const Flag& flag : all_flags) {
    if (flag.name.empty()) {
      text += "\n" + std::string(flag.help) + "\n";
      continue;
    }
    std::string lead = "  " + std::string(flag.name) + " " + std::string(flag.value);
    if (lead.size() >= column) text += std::exchange(lead, "") + "\n";
    for (const std::string_view line : lf::detail::fields_of(flag.help, '\n')) {
      lead.resize(column, ' ');
      text += lead + std::string(line) + "\n";
      lead.clear();
    }
  }
  return text +
         "\nLANEFEED_ISA forces an instruction set. The exit status is 1 after an error, and 2 for "
         "a\n"
         "wrong command line.\n";
}

}  // namespace load
