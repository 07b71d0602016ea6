// How to list a data set.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lanefeed/core/config.hpp"
#include "lanefeed/data/column.hpp"

LANEFEED_BEGIN_NAMESPACE

/// Each kind of catalog reads the members that concern it.
struct CatalogOptions {
  /// Class names in the order of their labels. Give a validation set the training set's
  /// `classes()`, so that a class that it lacks shifts no label. A class that is not among them
  /// is an error. By default they are the names found, sorted.
  std::vector<std::string> classes;
  /// More file extensions that mean an image, such as ".jxr", for a custom decoder.
  std::vector<std::string> extensions;
  /// The folder that a list's relative paths start from. By default, the list file's own.
  std::string root;
  /// How many tar shards stay open between reads.
  int max_open_files = 64;
  /// The column of a list file that holds the paths. By default, the one that names images.
  Column path_column{};
  /// The column that holds the labels, or `Column::none()`. In tar shards it is a member's
  /// extension, such as "txt", or a key in a JSON member, such as "json.label". A sample for which
  /// it is empty is unlabelled, with a warning. By default, a list's is guessed, and a shard's is
  /// "cls", "cls2" or "class".
  Column label_column{};
  /// Added to each path of a list file, such as ".jpg" where it lists bare ids.
  std::string suffix{};
  /// Takes each image's class from the name of the folder that holds it, in a list file or in tar
  /// shards. It excludes `label_column`.
  bool folder_labels = false;
  /// Called while the catalog opens, with each of its `warnings()`. By default they go to standard
  /// error. What it throws leaves the constructor.
  std::function<void(const std::string& message)> on_warning{};
  /// The column of a list file that holds the paths of the masks. In tar shards it is their
  /// members' extension, such as "mask.png". By default there are no masks.
  Column mask_column{};
  /// The folder that the masks' relative paths start from. By default, that of the images.
  std::string mask_root{};
  /// Added to each mask's path, as `suffix` is to each image's. With this or `mask_root`, one
  /// column can name both.
  std::string mask_suffix{};
};

LANEFEED_END_NAMESPACE
