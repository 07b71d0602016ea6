// Finds where the coded data of a JPEG's only scan ends, in a file that has no end marker to say
// so.
//
// libjpeg decodes whatever follows a cut as if it were more pixels, and does not tell how far it
// got. So this counts the scan's Huffman symbols itself, and then asks whether the last of them
// came from an encoder or from padding.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>

#include "lanefeed/codec/detail/bytes.hpp"
#include "lanefeed/codec/detail/libjpeg.hpp"
#include "lanefeed/core/detail/buffer.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

class ScanEndFinder {
 public:
  // `state` has just started to decompress a Huffman-coded file of one scan. Gives the place of the
  // byte after the coded data, or nothing if that data ends early or is damaged.
  static std::optional<std::size_t> find(const jpeg_decompress_struct& state, bool lossless,
                                         Bytes file, Buffer<std::uint8_t>& scratch) {
    Bytes coded(state.src->next_input_byte, state.src->bytes_in_buffer);
    if (coded.end() != file.end()) return std::nullopt;
    ScanEndFinder finder(state, lossless);
    std::size_t mcus = std::size_t{state.MCUs_per_row} * state.MCU_rows_in_scan;
    const std::size_t interval = state.restart_interval > 0 ? state.restart_interval : mcus;
    for (std::size_t restart = 0;; mcus -= interval, ++restart) {
      const std::size_t marker = find_marker(coded);
      if (!finder.pass_mcus(unstuff({coded.data(), marker}, scratch), std::min(mcus, interval))) {
        return std::nullopt;
      }
      if (mcus <= interval) break;
      if (marker == coded.size() || coded[marker] != JPEG_RST0 + restart % 8) return std::nullopt;
      coded = drop_front(coded, marker + 1);
    }
    if (finder.ends_in_padding()) return std::nullopt;
    const Bytes used = finder.used();
    const auto stuffed = static_cast<std::size_t>(std::count(used.begin(), used.end(), 0xFF));
    return file.size() - coded.size() + used.size() + stuffed;
  }

 private:
  // A canonical code (ITU-T T.81, annex C) that libjpeg has checked.
  struct Code {
    void assign(const JHUFF_TBL& table) {
      values = table.huffval;
      int symbols = 0;
      for (int length = 1; length <= 16; ++length) {
        first_value[length] = symbols - (end[length - 1] >> (16 - length));
        symbols += table.bits[length];
        end[length] = end[length - 1] + (table.bits[length] << (16 - length));
      }
    }

    // Whether an encoder could have made the code for the symbols that were read: it has no
    // others, and a commoner one is never the longer.
    bool fits_its_uses() const {
      std::size_t rarest = SIZE_MAX;
      for (int length = 1, place = 0; length <= 16; ++length) {
        const std::size_t rarest_shorter = rarest;
        for (int i = (end[length] - end[length - 1]) >> (16 - length); i > 0; --i, ++place) {
          if (uses[place] == 0 || uses[place] > rarest_shorter) return false;
          rarest = std::min(rarest, uses[place]);
        }
      }
      return true;
    }

    const std::uint8_t* values = nullptr;
    std::size_t uses[256] = {};
    // For each length: where its codes end among all strings of 16 bits, and what to add to one of
    // them to get the place of its value.
    int end[17] = {};
    int first_value[17] = {};
  };

  // A symbol is read as three bytes.
  static constexpr std::size_t overrun = 3;

  ScanEndFinder(const jpeg_decompress_struct& state, bool lossless)
      : state_(state), lossless_(lossless) {
    for (int c = 0; c < state.comps_in_scan; ++c) {
      const jpeg_component_info& component = *state.cur_comp_info[c];
      dc_[component.dc_tbl_no].assign(*state.dc_huff_tbl_ptrs[component.dc_tbl_no]);
      if (!lossless) ac_[component.ac_tbl_no].assign(*state.ac_huff_tbl_ptrs[component.ac_tbl_no]);
    }
  }

  // The place of the first marker's code, or the size.
  static std::size_t find_marker(Bytes coded) {
    const auto* prefix = std::adjacent_find(
        coded.begin(), coded.end(), [](int a, int b) { return a == 0xFF && b != 0 && b != 0xFF; });
    return std::min(static_cast<std::size_t>(prefix - coded.begin()) + 1, coded.size());
  }

  // A data byte FF is stored as FF 00. Any other FF is filler.
  static Bytes unstuff(Bytes coded, Buffer<std::uint8_t>& scratch) {
    std::uint8_t* const data = scratch.reserve(coded.size() + overrun);
    std::size_t size = 0;
    bool after_ff = false;
    for (const std::uint8_t byte : coded) {
      if (byte != 0xFF) data[size++] = after_ff ? 0xFF : byte;
      after_ff = byte == 0xFF;
    }
    std::fill_n(data + size, overrun, 0);
    return {data, size};
  }

  // The next symbol, or -1.
  int read_symbol(Code& code) {
    if (bit_ >= 8 * data_.size()) return -1;
    const auto top = static_cast<int>(big_endian(&data_[bit_ / 8], 3) >> (8 - bit_ % 8) & 0xFFFF);
    int length = 1;
    for (int i = 1; i <= 16; ++i) length += top >= code.end[i] ? 1 : 0;
    if (length > 16) return -1;
    bit_ += static_cast<std::size_t>(length);
    const int place = code.first_value[length] + (top >> (16 - length));
    ++code.uses[place];
    return code.values[place];
  }

  // A symbol's low half counts the bits that follow it. An AC symbol's high half counts zeros.
  bool pass_value(Code& code, int& symbol) {
    symbol = read_symbol(code);
    if (symbol > 0) bit_ += static_cast<std::size_t>(symbol % 16);
    return symbol >= 0;
  }

  bool pass_ac_values(Code& code) {
    constexpr int sixteen_zeros = 0xF0;
    for (int place = 1, symbol = 0; place < DCTSIZE2; ++place) {
      if (!pass_value(code, symbol)) return false;
      if (symbol % 16 == 0 && symbol != sixteen_zeros) break;
      is_flat_ = false;
      place += symbol / 16;
      if (place >= DCTSIZE2 && symbol != sixteen_zeros) return false;
    }
    return true;
  }

  // `data` is that of one restart interval.
  bool pass_mcus(Bytes data, std::size_t mcus) {
    data_ = data;
    bit_ = 0;
    for (; mcus > 0; --mcus) {
      is_flat_ = true;
      for (int block = 0, symbol = 0; block < state_.blocks_in_MCU; ++block) {
        const jpeg_component_info& component = *state_.cur_comp_info[state_.MCU_membership[block]];
        if (!pass_value(dc_[component.dc_tbl_no], symbol)) return false;
        if (!lossless_ && !pass_ac_values(ac_[component.ac_tbl_no])) return false;
      }
    }
    return bit_ <= 8 * data_.size();
  }

  Bytes used() const { return {data_.data(), (bit_ + 7) / 8}; }

  // Padding is text, or one byte over and over. An encoder fills its last byte up with ones, or
  // against the standard with zeros, and its data seldom looks like padding for long.
  bool ends_in_padding() const {
    const Bytes coded = used();
    const std::uint8_t last = coded[coded.size() - 1];
    const int spare_bits = (1 << (8 * coded.size() - bit_)) - 1;
    const bool has_ones = (last & spare_bits) == spare_bits;
    const bool has_zeros = (last & spare_bits) == 0;
    if (coded.size() == data_.size()) return !has_ones && !has_zeros;
    const std::uint8_t next = data_[coded.size()];
    if (next != last && !(is_text(next) && is_text(last))) return !has_ones && !has_zeros;
    if (!has_ones) return true;

    const auto ends_with = [&](std::size_t count, const auto& is_padding) {
      return coded.size() >= count && std::all_of(coded.end() - count, coded.end(), is_padding);
    };
    if (!ends_with(4, [&](int byte) { return byte == last; }) && !ends_with(12, is_text))
      return false;
    // It does in a flat area, with codes that were made for this image.
    const auto fits = [](const Code& code) { return code.fits_its_uses(); };
    return !(is_flat_ && std::all_of(dc_, std::end(dc_), fits) &&
             std::all_of(ac_, std::end(ac_), fits));
  }

  static bool is_text(int byte) {
    return (byte >= ' ' && byte <= '~') || (byte >= '\t' && byte <= '\r');
  }

  const jpeg_decompress_struct& state_;
  bool lossless_;
  Code dc_[NUM_HUFF_TBLS];
  Code ac_[NUM_HUFF_TBLS];
  Bytes data_;
  std::size_t bit_ = 0;
  // Whether the last MCU had no AC values.
  bool is_flat_ = false;
};

}  // namespace detail
LANEFEED_END_NAMESPACE
