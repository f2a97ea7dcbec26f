// The request queue's own code, over all interleavings of a small case. A nested signal is one of
// them: its request runs from start to end between two steps of another.
#include <gtest/gtest.h>

#include <array>
#include <iostream>
#include <memory>

#include "recorder/threads/request_queue.hpp"
#include "runtime/interleavings.hpp"

namespace test {

template <class T>
struct TornOr : Stepped<T> {
  using Stepped<T>::Stepped;
  T fetch_or(T value) {
    const T old = this->load();
    this->store(old | value);
    return old;
  }
};

namespace {

// Entries take two bytes, so the ring holds two until it grows.
template <template <class> class Atomic>
struct SmallCase {
  void request(std::uint8_t number) {
    if (!queue.enter(0)) return;
    explorer.check(!sealed, "a request came in after the gate was seen closed and quiet");
    accepted.at(number) = true;
    const auto result = queue.enqueue(0, 2, [&](std::uint8_t* entry) {
      explorer.check(++writers == 1, "two requests wrote at once");
      entry[0] = 1;
      explorer.pause();
      entry[1] = number;
      --writers;
      return std::size_t{2};
    });
    queued.at(number) = result != jfr::detail::threads::Enqueued::full &&
                        result != jfr::detail::threads::Enqueued::busy;
    explorer.observe(static_cast<std::uint64_t>(result));
    queue.leave();
  }

  void drain() {
    queue.drain(8, [&](std::uint8_t* entry) {
      explorer.check(++readers == 1, "two drains read at once");
      explorer.pause();
      explorer.observe(entry[1]);
      ++read.at(entry[1]);
      entry[1] = 0;
      --readers;
      return std::size_t{2};
    });
  }

  void close() {
    queue.open_to(0);
    sealed = queue.quiet();
  }

  void settle() {
    drain();
    std::uint64_t lost = queue.take_lost(0);
    for (std::size_t number = 0; number < read.size(); ++number) {
      explorer.check(read[number] == (queued[number] ? 1 : 0),
                     "an entry was not read exactly once");
      lost -= accepted[number] && !queued[number] ? 1 : 0;
    }
    explorer.check(lost == 0, "the count of lost requests is wrong");
  }

  Explorer& explorer = *Explorer::current;
  jfr::detail::threads::RequestQueue<Atomic> queue{4};
  std::array<bool, 6> accepted = {};
  std::array<bool, 6> queued = {};
  std::array<int, 6> read = {};
  int writers = 0;
  int readers = 0;
  bool sealed = false;
};

enum class Others : std::uint8_t { drain_and_close, two_drains };

template <template <class> class Atomic>
Explorer explore_queue(std::uint8_t queued_before, Others others) {
  Explorer explorer;
  explorer.explore([&] {
    const auto small = std::make_shared<SmallCase<Atomic>>();
    small->queue.open_to(1);
    for (std::uint8_t i = 0; i < queued_before; ++i)
      small->request(static_cast<std::uint8_t>(3 + i));
    Explorer::Case run{{[=] { small->request(1); }}, [=] { small->settle(); }};
    if (others == Others::two_drains) {
      run.tasks.assign({run.tasks[0], [=] { small->drain(); }, [=] { small->drain(); }});
    } else {
      run.tasks.emplace_back([=] { small->request(2); });
      run.tasks.emplace_back([=] { small->drain(), small->close(); });
    }
    return run;
  });
  return explorer;
}

TEST(QueueModel, NoOrderLosesOrRepeatsARequest) {
  // With one before, the ring fills and wraps; with three, it has overflowed and is swapped.
  for (const std::uint8_t before : {std::uint8_t{1}, std::uint8_t{3}}) {
    for (const Others others : {Others::drain_and_close, Others::two_drains}) {
      const Explorer explorer = explore_queue<Stepped>(before, others);
      EXPECT_EQ(explorer.failure(), "");
      EXPECT_GT(explorer.states(), 1000U);
      std::cout << explorer.states() << " states\n";
    }
  }
}

TEST(QueueModel, FindsALockThatIsNotAtomic) {
  EXPECT_NE(explore_queue<TornOr>(1, Others::drain_and_close).failure(), "");
}

}  // namespace
}  // namespace test
