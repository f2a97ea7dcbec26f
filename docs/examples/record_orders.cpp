// Records events of the types in shop.json. Usage: record_orders OPTIONS
#include <array>
#include <iostream>

#include <jfr/recorder.hpp>

#include "shop.hpp"  // jfrgen --namespace shop shop.json -o shop.hpp

namespace {

jfr::Status record(const char* options) {
  const auto recorder = jfr::Recorder::open(options);
  if (!recorder) return recorder.error();
  const auto orders = recorder->declare<shop::Order>();
  if (!orders) return orders.error();
  const auto self = recorder->attach();  // once on each thread
  if (!self) return self.error();

  // This much is safe in a signal handler.
  const std::array<shop::Item, 2> items = {{{"tea", 2}, {"cup", 1}}};
  self->emit(*orders, {.event_thread = jfr::kThisThread,
                       .customer = jfr::carry(shop::Customer{.name = "Ada", .member = true}),
                       .items = items,
                       .payload = 2048});
  return recorder->stop();
}

}  // namespace

int main(int argc, char** argv) {
  const jfr::Status status = record(argc > 1 ? argv[1] : "filename=orders.jfr");
  if (!status) std::cerr << status.error().message << '\n';
  return status ? 0 : 1;
}
