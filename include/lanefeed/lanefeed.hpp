// The whole library: the kernels, the codecs, the data sets, the pipeline and the loader.
// kernels.hpp states the rules that hold for every declaration.
#pragma once

#include "lanefeed/codec/decoder.hpp"
#include "lanefeed/data/column.hpp"
#include "lanefeed/data/image_folder.hpp"
#include "lanefeed/data/image_list.hpp"
#include "lanefeed/data/open_catalog.hpp"
#include "lanefeed/data/tar_shards.hpp"
#include "lanefeed/host/placement.hpp"
#include "lanefeed/kernels.hpp"
#include "lanefeed/loader/check_source.hpp"
#include "lanefeed/loader/loader.hpp"
#include "lanefeed/pipeline/pipeline.hpp"
