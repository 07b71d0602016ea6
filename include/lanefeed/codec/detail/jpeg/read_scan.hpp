// Decides which JPEGs BaselineDecoder takes, from libjpeg's own reading of the header.
#pragma once

#include <algorithm>
#include <cstdint>

#include "lanefeed/codec/detail/jpeg/scan.hpp"
#include "lanefeed/codec/detail/libjpeg.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail::jpeg {

inline bool read_table(const JHUFF_TBL* const* tables, int number, bool dc, HuffmanSpec& spec) {
  if (number < 0 || number >= NUM_HUFF_TBLS || tables[number] == nullptr) return false;
  spec.dc = dc;
  std::copy_n(tables[number]->bits + 1, 16, spec.counts);
  std::copy_n(tables[number]->huffval, 256, spec.values);
  return spec.valid();
}

inline bool read_component(const jpeg_decompress_struct& header, int c, Scan& scan) {
  const jpeg_component_info& component = header.comp_info[c];
  if (header.cur_comp_info[c] != &component) return false;
  if (c > 0 && (component.h_samp_factor != 1 || component.v_samp_factor != 1)) return false;

  if (component.quant_tbl_no < 0 || component.quant_tbl_no >= NUM_QUANT_TBLS) return false;
  const JQUANT_TBL* quantizers = header.quant_tbl_ptrs[component.quant_tbl_no];
  if (quantizers == nullptr) return false;
  unsigned any = 0;
  for (int i = 0; i < 64; ++i) {
    any |= quantizers->quantval[i];
    scan.quantizers[c][i] = static_cast<std::int16_t>(quantizers->quantval[i]);
  }
  CodingSpec& spec = scan.codings[scan.coding_count];
  if (!read_table(header.dc_huff_tbl_ptrs, component.dc_tbl_no, true, spec.dc) ||
      !read_table(header.ac_huff_tbl_ptrs, component.ac_tbl_no, false, spec.ac)) {
    return false;
  }
  scan.coding[c] = static_cast<int>(std::find(scan.codings, &spec, spec) - scan.codings);
  if (scan.coding[c] == scan.coding_count) ++scan.coding_count;
  return any <= INT16_MAX;
}

// `header` is as jpeg_read_header left it. False for every file that jpeg_start_decompress would
// refuse, so that libjpeg alone decides what fails.
inline bool read_scan(const jpeg_decompress_struct& header, Scan& scan) {
  const bool sequential = header.progressive_mode == 0 && header.arith_code == 0 &&
                          header.Ss == 0 && header.Se == 63 && header.Ah == 0 && header.Al == 0;
  const bool grey = header.jpeg_color_space == JCS_GRAYSCALE && header.num_components == 1;
  const bool colour = header.jpeg_color_space == JCS_YCbCr && header.num_components == 3;
  if (!sequential || !(grey || colour) || header.data_precision != 8 ||
      header.comps_in_scan != header.num_components) {
    return false;
  }
  scan.size = {static_cast<int>(header.image_width), static_cast<int>(header.image_height)};
  scan.components = header.num_components;
  scan.restart_interval = static_cast<int>(header.restart_interval);
  // A lone component's factors mean nothing.
  scan.sampling = {grey ? 1 : header.comp_info[0].h_samp_factor,
                   grey ? 1 : header.comp_info[0].v_samp_factor};
  if (scan.sampling.width > 2 || scan.sampling.height > scan.sampling.width) return false;
  // libjpeg does not interpolate chroma that is one or two samples wide.
  if (scan.sampling.width == 2 && scan.size.width <= 4) return false;

  scan.coding_count = 0;
  for (int c = 0; c < scan.components; ++c) {
    if (!read_component(header, c, scan)) return false;
  }
  return true;
}

}  // namespace detail::jpeg
LANEFEED_END_NAMESPACE
