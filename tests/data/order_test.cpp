#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "lanefeed/data/detail/epoch_order.hpp"

namespace {

namespace lf = lanefeed;
using lf::detail::EpochOrder;
using lf::detail::Permutation;
using Indices = std::vector<std::size_t>;

Indices indices_of(const EpochOrder& order) {
  Indices indices;
  for (std::size_t i = 0; i < order.size(); ++i) indices.push_back(order[i].index);
  return indices;
}

// Counts that should all be `expected`: how many deviations their chi-square is from its mean.
double chi_square_score(const std::vector<int>& counts, double expected) {
  double sum = 0;
  for (const int count : counts) sum += (count - expected) * (count - expected) / expected;
  const auto freedom = static_cast<double>(counts.size() - 1);
  return (sum - freedom) / std::sqrt(2 * freedom);
}

TEST_CASE("a shuffle takes each sample once, in an order set by the seed and the epoch") {
  for (const std::size_t size : {1, 2, 250, 4096, 4097, 8192, 8193}) {
    CAPTURE(size);
    const Indices shuffled = indices_of(EpochOrder(size, {7, true}, 3));
    CHECK(shuffled == indices_of(EpochOrder(size, {7, true}, 3)));
    Indices sorted = shuffled;
    std::sort(sorted.begin(), sorted.end());
    Indices all(size);
    std::iota(all.begin(), all.end(), 0);
    CHECK(sorted == all);
    CHECK(indices_of(EpochOrder(size, {7, false}, 3)) == all);
    if (size < 250) continue;
    CHECK(shuffled != indices_of(EpochOrder(size, {7, true}, 4)));
    CHECK(shuffled != indices_of(EpochOrder(size, {8, true}, 3)));
  }
}

TEST_CASE("every order of four samples is equally likely") {
  std::map<Indices, int> seen;
  for (int epoch = 0; epoch < 4800; ++epoch) ++seen[indices_of(EpochOrder(4, {0, true}, epoch))];
  REQUIRE(seen.size() == 24);
  std::vector<int> counts;
  counts.reserve(seen.size());
  for (const auto& [order, count] : seen) counts.push_back(count);
  CHECK(chi_square_score(counts, 200) < 4);
}

TEST_CASE("a large shuffle mixes the classes of neighbours, and moves a sample anywhere") {
  constexpr std::size_t size = 20000;  // 20 classes, each stored in one run
  const Permutation shuffle(size, lf::Rng(1));
  std::vector<int> pairs(400);
  std::vector<int> moves(400);
  std::vector<int> firsts(20);
  for (std::size_t i = 0; i < size; ++i) {
    ++pairs[shuffle[i] / 1000 * 20 + shuffle[(i + 1) % size] / 1000];
    ++moves[i / 1000 * 20 + shuffle[i] / 1000];
    ++firsts[Permutation(size, lf::Rng(1, i))[0] / 1000];
  }
  CHECK(chi_square_score(pairs, 50) < 4);
  CHECK(chi_square_score(moves, 50) < 4);
  CHECK(chi_square_score(firsts, 1000) < 4);
}

TEST_CASE("a shuffle of a trillion samples needs no table") {
  const std::size_t size = 1'000'000'000'000;
  const EpochOrder order(size, {0, true}, 0);
  std::set<std::size_t> seen;
  for (std::size_t i = 1; i <= 100; ++i) seen.insert(order[size - i].index);
  CHECK(seen.size() == 100);
  CHECK(*seen.rbegin() < size);
}

TEST_CASE("shards match DistributedSampler's") {
  // From torch 2.13, unshuffled, for 10 samples on 4 ranks, and for 2 on 5.
  const auto shard = [](std::size_t size, std::size_t rank, std::size_t world, lf::Sharding mode) {
    return indices_of(EpochOrder(size, {0, false, rank, world, mode}, 0));
  };
  CHECK(shard(10, 1, 4, lf::Sharding::pad) == Indices{1, 5, 9});
  CHECK(shard(10, 3, 4, lf::Sharding::pad) == Indices{3, 7, 1});
  CHECK(shard(10, 1, 4, lf::Sharding::drop) == Indices{1, 5});
  CHECK(shard(2, 4, 5, lf::Sharding::pad) == Indices{0});
}

TEST_CASE("shards cover each sample as their mode says") {
  for (const auto mode : {lf::Sharding::pad, lf::Sharding::drop, lf::Sharding::exact}) {
    for (const std::size_t size : {1, 3, 8, 10, 61}) {
      for (const std::size_t world : {1, 2, 4, 7, 8}) {
        CAPTURE(size);
        CAPTURE(world);
        std::multiset<std::size_t> regular;
        std::set<std::uint64_t> positions;
        std::set<std::size_t> sizes;
        std::size_t total = 0;
        for (std::size_t rank = 0; rank < world; ++rank) {
          const EpochOrder order(size, {5, true, rank, world, mode}, 2);
          sizes.insert(order.size());
          total += order.size();
          for (std::size_t i = 0; i < order.size(); ++i) {
            positions.insert(order[i].position);
            if (!order[i].padding) regular.insert(order[i].index);
          }
        }
        CHECK(positions.size() == total);  // so repeats get draws of their own
        CHECK(std::adjacent_find(regular.begin(), regular.end()) == regular.end());
        CHECK(regular.size() == (mode == lf::Sharding::drop ? size - size % world : size));
        if (mode == lf::Sharding::pad) {
          CHECK(total - size < world);
        } else {
          CHECK(total == regular.size());
        }
        CHECK(*sizes.rbegin() - *sizes.begin() <= (mode == lf::Sharding::exact ? 1 : 0));
      }
    }
  }
}

TEST_CASE("a caller's order is divided unless it is already, and is never shuffled") {
  const lf::detail::OrderOptions second_of_two{0, true, 1, 2};
  const EpochOrder whole(10, second_of_two, 0, lf::Order{{9, 9, 4, 0, 2}});
  CHECK(indices_of(whole) == Indices{9, 0, 9});
  CHECK(whole[2].padding);

  const EpochOrder part(10, second_of_two, 0, lf::Order{{9, 0, 9}, true});
  CHECK(indices_of(part) == Indices{9, 0, 9});
  CHECK(part[1].position == whole[1].position);
  for (int attempt = 0; attempt < 20; ++attempt) CHECK(part.substitute(part[0], attempt) % 9 == 0);

  CHECK(EpochOrder(10, second_of_two, 0, lf::Order{}).size() == 0);
  CHECK_THROWS_WITH_AS(EpochOrder(10, second_of_two, 0, lf::Order{{1, 10}}),
                       "entry 1 of the order is sample 10, but the data set has only 10",
                       lf::ArgumentError);
}

}  // namespace
