// Reads a string such as "rand-m9-mstd0.5-inc1", and makes the step that it names.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "lanefeed/pipeline/detail/timm_policies.hpp"
#include "lanefeed/pipeline/steps/compose.hpp"
#include "lanefeed/pipeline/steps/random_choice.hpp"
#include "lanefeed/pipeline/steps/timm_augment_op.hpp"
#include "lanefeed/pipeline/steps/timm_rand_augment.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

// timm passes over a part that it cannot read. Here that is an error, since it is most likely a
// slip that would otherwise change the recipe unseen.
class TimmConfig {
 public:
  explicit TimmConfig(const std::string& text) : text_(text) {
    std::string_view rest = text;
    const auto next_part = [&] {
      const std::string_view part = rest.substr(0, rest.find('-'));
      rest.remove_prefix(std::min(rest.size(), part.size() + 1));
      return part;
    };
    policy_ = next_part();
    while (!rest.empty()) read(next_part());
  }

  // Its operations have the options of `like` that the string does not set.
  Step make_step(TimmAugmentOp like) const {
    const bool random = policy_ == "rand";
    like.magnitude_uniform = random && deviation_ > 100;
    like.magnitude_std = like.magnitude_uniform ? 0 : deviation_;
    if (most_magnitude_ > 0) like.magnitude_max = most_magnitude_;
    if (random) return rand_augment(like);
    if (policy_ == "v0") return auto_augment(like, timm_v0, "Posterize");
    if (policy_ == "v0r") return auto_augment(like, timm_v0, "PosterizeIncreasing");
    if (policy_ == "original") return auto_augment(like, timm_original, "PosterizeOriginal");
    if (policy_ == "originalr") return auto_augment(like, timm_original, "PosterizeIncreasing");
    if (policy_ == "3a") return auto_augment(like, timm_3a, "");
    refuse(policy_, "give rand, v0, v0r, original, originalr or 3a, and join any options with -");
  }

 private:
  [[noreturn]] void refuse(std::string_view part, const char* remedy) const {
    fail<ArgumentError>("TimmAugment cannot read \"%.40s\" in \"%.80s\": %s",
                        std::string(part).c_str(), text_.c_str(), remedy);
  }

  // Digits with at most one point, whatever the locale. So few that the quotient is rounded once.
  double number_in(std::string_view part, std::size_t start) const {
    double digits = 0;
    double divisor = 0;
    for (const char letter : part.substr(start)) {
      if (letter == '.' && divisor == 0) {
        divisor = 1;
      } else if (letter >= '0' && letter <= '9' && part.size() - start <= 15) {
        digits = digits * 10 + (letter - '0');
        divisor *= 10;
      } else {
        refuse(part, "end it with a plain number");
      }
    }
    return digits / std::max(divisor, 1.0);
  }

  void read(std::string_view part) {
    const bool random = policy_ == "rand";
    if (random && (part == "t3a" || part == "t3aw" || part == "tweights")) {
      set_ = part;
      return;
    }
    const std::size_t start = part.find_first_of("0123456789");
    const std::string_view key = start == std::string_view::npos ? "" : part.substr(0, start);
    const auto whole_number = [&] {
      const double number = number_in(part, start);
      if (number > 1e6 || number != std::floor(number)) refuse(part, "give a small whole number");
      return static_cast<int>(number);
    };
    if (key == "mstd") {
      deviation_ = number_in(part, start);
    } else if (!random) {
      refuse(part, "a policy takes only mstd, and the rest is for rand");
    } else if (key == "m") {
      magnitude_ = whole_number();
    } else if (key == "n") {
      layers_ = whole_number();
    } else if (key == "p") {
      probability_ = number_in(part, start);
    } else if (key == "mmax") {
      most_magnitude_ = whole_number();
    } else if (key == "inc") {
      increasing_ = whole_number() != 0;
    } else {
      refuse(part, "give m, n, p, mstd, mmax or inc with a number, or t3a, t3aw or tweights");
    }
  }

  Step rand_augment(TimmAugmentOp op) const {
    double TimmSetEntry::*weight = increasing_ ? &TimmSetEntry::increasing : &TimmSetEntry::plain;
    if (set_ == "t3a") weight = &TimmSetEntry::three;
    if (set_ == "t3aw") weight = &TimmSetEntry::three_weighted;
    if (set_ == "tweights") weight = &TimmSetEntry::weights;
    op.prob = probability_;
    op.magnitude = magnitude_;
    TimmRandAugment step({}, layers_);
    Vector<double> weights;
    for (const TimmSetEntry& entry : timm_sets) {
      if (entry.*weight == 0) continue;
      op.name = entry.name;
      step.ops.emplace_back(op);
      weights.push_back(entry.*weight);
    }
    if (set_ == "t3aw" || set_ == "tweights") step.choice_weights = to_public(weights);
    return step;
  }

  template <std::size_t choices, std::size_t length>
  static Step auto_augment(TimmAugmentOp op, const TimmPolicyEntry (&policy)[choices][length],
                           const char* posterize) {
    std::vector<Step> sub_policies;
    for (const auto& entries : policy) {
      std::vector<Step> ops;
      for (const TimmPolicyEntry& entry : entries) {
        op.name = std::string_view(entry.name) == "Posterize" ? posterize : entry.name;
        op.prob = entry.probability;
        op.magnitude = entry.magnitude;
        ops.emplace_back(op);
      }
      sub_policies.emplace_back(Compose(ops));
    }
    return RandomChoice(sub_policies);
  }

  const std::string& text_;
  std::string_view policy_;
  std::string_view set_;
  int magnitude_ = 10;
  int layers_ = 2;
  int most_magnitude_ = 0;
  double probability_ = 0.5;
  double deviation_ = 0;
  bool increasing_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
