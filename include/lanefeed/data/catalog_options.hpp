// How to list a data set.
#pragma once

#include <string>
#include <vector>

#include "lanefeed/core/config.hpp"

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
};

LANEFEED_END_NAMESPACE
