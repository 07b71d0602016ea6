// Shows a sweep: as a table and a chart for a terminal, and as a picture.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "lanefeed/core/detail/format.hpp"
#include "sweep_verdict.hpp"

namespace load {

inline constexpr const char* sweep_table_heading =
    "                                      a step, ms         a worker's time, %\n"
    "threads  pinning  images/s  speed-up  median     p99     max  compute  read  no CPU  idle\n";

inline std::string sweep_table_row(const SweepSeries& series, const SweepPoint& point) {
  const double percent = 100 / (point.stages.total() + point.idle());
  return lanefeed::detail::formatted(
      "%7d  %-7s  %8.0f  %8.1f  %6.1f  %6.1f  %6.1f  %7.0f  %4.0f  %6.0f  %4.0f\n", point.threads,
      series.pinning.c_str(), point.images_per_second, series.speedup(point),
      1e3 * point.step.median, 1e3 * point.step.p99, 1e3 * point.step.max,
      percent * point.computing(), percent * point.reading(), percent * point.kept_waiting(),
      percent * point.idle());
}

// Bars of the rates. Dots go on to what perfect scaling would give, or to the chart's edge.
inline std::string sweep_bars(const std::vector<SweepSeries>& all, const SweepVerdict& verdict) {
  constexpr double width = 50;
  double top = 0;
  for (const SweepSeries& series : all) top = std::max(top, series.fastest().images_per_second);
  const auto length = [&](double rate) {
    return static_cast<std::size_t>(std::lround(std::min(rate / (1.2 * top), 1.0) * width));
  };
  std::string text = "threads  pinning  images/s: # measured, . missing from perfect scaling\n";
  for (const SweepSeries& series : all) {
    for (const SweepPoint& point : series.points) {
      std::string bar(length(point.images_per_second), '#');
      const double perfect = point.threads * series.points.front().images_per_second;
      bar.resize(std::max(bar.size(), length(perfect)), '.');
      const bool stops = verdict.shows_stop() && series.pinning == verdict.pinning &&
                         point.threads == verdict.threads;
      text += lanefeed::detail::formatted(
          "%7d  %-7s  %s %.0f%s\n", point.threads, series.pinning.c_str(), bar.c_str(),
          point.images_per_second, stops ? "  <- scaling stops" : "");
    }
    text += "\n";
  }
  return text;
}

// Two panels over the number of threads: the rate, and the step times on a logarithmic scale.
class SweepPicture {
 public:
  SweepPicture(const std::vector<SweepSeries>& all, const SweepVerdict& verdict)
      : all_(all), verdict_(verdict), most_threads_(all.front().points.back().threads) {
    draw_rates();
    draw_steps();
    draw_legend();
  }

  std::string svg() const {
    return "<svg xmlns='http://www.w3.org/2000/svg' width='920' height='400' viewBox='0 0 920 400' "
           "font-family='sans-serif' font-size='13'>\n"
           "<rect width='920' height='400' fill='white'/>\n" +
           body_ + "</svg>\n";
  }

 private:
  static constexpr double width = 370;
  static constexpr double top = 45;
  static constexpr double height = 270;
  static constexpr const char* colours[] = {"#0072b2", "#d55e00", "#009e73"};
  static constexpr const char* grey = "#888";

  // Heights go from 0 at a panel's foot to 1 at its top.
  double x_of(double threads) const { return left_ + width * threads / most_threads_; }
  static double y_of(double share) { return top + height * (1 - share); }

  // All the words are this program's own, so none needs escaping.
  void text(double x, double y, const char* anchor, const std::string& words) {
    body_ += lanefeed::detail::formatted("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x,
                                         y, anchor, words.c_str());
  }

  void line(double x1, double y1, double x2, double y2, const char* colour, bool dashed = false) {
    body_ += lanefeed::detail::formatted(
        "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='1.5'%s/>\n", x1, y1, x2, y2,
        colour, dashed ? " stroke-dasharray='5 4'" : "");
  }

  void grid_line(double share, double value) {
    line(left_, y_of(share), left_ + width, y_of(share), "#e4e4e4");
    text(left_ - 8, y_of(share) + 4, "end", lanefeed::detail::formatted("%.10g", value));
  }

  void start_panel(double left, const char* title) {
    left_ = left;
    text(left, top - 22, "start", title);
    text(left + width / 2, top + height + 38, "middle", "threads");
    double last = width + left + 99;
    const std::vector<SweepPoint>& points = all_.front().points;
    for (auto point = points.rbegin(); point != points.rend(); ++point) {
      if (last - x_of(point->threads) < 22) continue;
      last = x_of(point->threads);
      text(last, top + height + 18, "middle", std::to_string(point->threads));
    }
  }

  template <class Share>
  void curves(Share share, bool dashed) {
    for (std::size_t s = 0; s < all_.size(); ++s) {
      const SweepPoint* before = nullptr;
      for (const SweepPoint& point : all_[s].points) {
        const double x = x_of(point.threads);
        const double y = y_of(share(point));
        if (before) line(x_of(before->threads), y_of(share(*before)), x, y, colours[s], dashed);
        body_ += lanefeed::detail::formatted("<circle cx='%.1f' cy='%.1f' r='%d' fill='%s'/>\n", x,
                                             y, dashed ? 2 : 3, colours[s]);
        before = &point;
      }
    }
  }

  void draw_rates() {
    start_panel(70, verdict_.trusted ? "Images a second"
                                     : "Images a second (not to be trusted: the host was busy)");
    double most = 0;
    for (const SweepSeries& series : all_)
      most = std::max(most, series.fastest().images_per_second);
    double tick = std::pow(10, std::floor(std::log10(most / 2)));
    if (most / tick > 6) tick *= most / tick > 12 ? 5 : 2;
    const int ticks = static_cast<int>(1.1 * most / tick) + 1;
    for (int i = 0; i <= ticks; ++i) grid_line(1.0 * i / ticks, i * tick);

    const double one = all_.front().points.front().images_per_second / (ticks * tick);
    const double reach = std::min<double>(most_threads_, 1 / one);
    line(x_of(0), y_of(0), x_of(reach), y_of(one * reach), grey, true);
    if (verdict_.shows_stop()) {
      const double x = x_of(verdict_.threads);
      const bool on_left = 2 * verdict_.threads > most_threads_;
      line(x, y_of(0), x, y_of(1), "black");
      text(x + (on_left ? -6 : 6), y_of(0) - 8, on_left ? "end" : "start",
           "scaling stops: " + verdict_.cause);
    }
    curves([&](const SweepPoint& point) { return point.images_per_second / (ticks * tick); },
           false);
  }

  void draw_steps() {
    start_panel(530, "A step in ms, log scale: median, and p99 (dashed)");
    const auto decades = [](double seconds) { return std::log10(std::max(1e3 * seconds, 0.01)); };
    double low = 9;
    double high = -9;
    for (const SweepSeries& series : all_) {
      for (const SweepPoint& point : series.points) {
        low = std::min(low, std::floor(decades(point.step.median)));
        high = std::max(high, std::floor(decades(point.step.p99)) + 1);
      }
    }
    const auto share = [&](double decade) { return (decade - low) / (high - low); };
    for (int i = 0; low + i < high; ++i) {
      for (const double digit : {1, 2, 5}) {
        grid_line(share(low + i + std::log10(digit)), digit * std::pow(10, low + i));
      }
    }
    grid_line(1, std::pow(10, high));
    curves([&](const SweepPoint& point) { return share(decades(point.step.median)); }, false);
    curves([&](const SweepPoint& point) { return share(decades(point.step.p99)); }, true);
  }

  void draw_legend() {
    for (std::size_t s = 0; s <= all_.size(); ++s) {
      const double x = 70 + 150 * static_cast<double>(s);
      const bool perfect = s == all_.size();
      line(x, 380, x + 24, 380, perfect ? grey : colours[s], perfect);
      text(x + 30, 384, "start", perfect ? "perfect scaling" : "pinning " + all_[s].pinning);
    }
  }

  const std::vector<SweepSeries>& all_;  // at most three
  const SweepVerdict& verdict_;
  const int most_threads_;
  double left_ = 0;  // of the panel being drawn
  std::string body_;
};

}  // namespace load
