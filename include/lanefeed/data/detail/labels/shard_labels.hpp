// Settles the labels that depend on all of a data set's shards: class names, and class folders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "lanefeed/core/detail/format.hpp"
#include "lanefeed/core/detail/unshared.hpp"
#include "lanefeed/data/detail/labels/label_checks.hpp"
#include "lanefeed/data/detail/labels/label_reader.hpp"
#include "lanefeed/data/detail/shard_index.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ShardLabels {
 public:
  // `listing` numbers and names the samples of `shards`, and gets the classes and warnings.
  ShardLabels(const Vector<ShardIndex*>& shards, const CatalogOptions& options, Listing& listing)
      : shards_(shards),
        options_(options),
        listing_(listing),
        reader_(options, [&listing](std::size_t index) { return listing.name(index); }) {}

  // Returns whether any sample has a label. Throws DataError.
  bool settle() {
    if (options_.label_column.kind == Column::Kind::none) return false;
    bool labelled = false;
    for_each_sample([&](ShardSample& sample, std::size_t) { labelled |= sample.has_label; });
    if (is_chosen(options_.label_column)) {
      if (!labelled) refuse_column();
      read_members();
    } else if (options_.folder_labels || (!labelled && has_folder_among_classes())) {
      for_each_sample([&](ShardSample& sample, std::size_t index) {
        sample.label = reader_.read_folder_of(sample.name, index);
        sample.has_label = labelled = true;
      });
    } else {
      warn_of_members();
      if (!labelled && options_.classes.empty()) warn_of_folders();
    }
    reader_.finish(listing_, [this](const auto& change) {
      for_each_sample([&](ShardSample& sample, std::size_t) { change(sample.label); });
    });
    warn_if_labels_miss_classes(listing_, options_,
                                "no image has a .cls, or lies in a folder that is one of them. "
                                "Give label_column as the member that holds the label, or as none");
    return labelled;
  }

 private:
  template <class Visit>
  void for_each_sample(const Visit& visit) const {
    std::size_t index = 0;
    for (ShardIndex* shard : shards_) {
      for (ShardSample& sample : shard->samples) visit(sample, index++);
    }
  }

  void read_members() {
    std::size_t index = 0;
    for (ShardIndex* shard : shards_) {
      for (std::size_t i = 0; i < shard->samples.size(); ++i, ++index) {
        ShardSample& sample = shard->samples[i];
        if (sample.has_label) sample.label = reader_.read(shard->label_texts[i], index);
      }
      shard->label_texts = Vector<std::string>();
    }
  }

  [[noreturn]] void refuse_column() const {
    fail<DataError>(
        "no sample has the label_column %s: give a member's extension, such as \"txt\" for a.txt, "
        "or \"json.KEY\" for a key in a.json",
        column_text(options_.label_column).c_str());
  }

  bool has_folder_among_classes() const {
    if (options_.classes.empty()) return false;
    const ClassMap classes(from_public(options_.classes));
    bool found = false;
    for_each_sample([&](ShardSample& sample, std::size_t) {
      const std::string folder(leaf_folder(sample.name));
      found = found || (!folder.empty() && classes.find(folder));
    });
    return found;
  }

  void warn_of_members() {
    std::string used;
    for (int choice = 0; choice < LabelMember::usual_count; ++choice) {
      bool is_used = false;
      for (const ShardIndex* shard : shards_) is_used |= shard->uses_choice[choice];
      if (!is_used) continue;
      used += formatted("%s%s", used.empty() ? "" : " and some from ", LabelMember::usual[choice]);
    }
    if (used.find(' ') != std::string::npos) {
      listing_.warnings.push_back(formatted(
          "some labels come from %s, which may number other classes: give label_column to read "
          "only one",
          used.c_str()));
    }
    for (const ShardIndex* shard : shards_) {
      if (shard->unread_label.empty()) continue;
      listing_.warnings.push_back(formatted(
          "%s is not read as a label, since it is not its sample's one whole number: give "
          "label_column as its extension if it holds a class's name, or as none",
          excerpt(shard->unread_label).c_str()));
      return;
    }
  }

  void warn_of_folders() {
    std::string_view first;
    std::string_view other;
    for_each_sample([&](ShardSample& sample, std::size_t) {
      const std::string_view folder = leaf_folder(sample.name);
      if (first.empty()) first = folder;
      if (other.empty() && folder != first) other = folder;
    });
    if (other.empty()) return;
    listing_.warnings.push_back(
        formatted("the images are unlabelled, but lie in folders such as \"%s\" and \"%s\": give "
                  "folder_labels or classes if those are the classes, or else label_column as none",
                  excerpt(first).c_str(), excerpt(other).c_str()));
  }

  const Vector<ShardIndex*>& shards_;
  const CatalogOptions& options_;
  Listing& listing_;
  LabelReader reader_;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
