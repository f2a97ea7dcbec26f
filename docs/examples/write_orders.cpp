// Writes events of the types in shop.json, by both routes. Usage: write_orders OUT.jfr
#include <array>
#include <iostream>

#include <jfr/writer.hpp>

#include "shop.hpp"  // jfrgen --namespace shop shop.json -o shop.hpp

namespace {

jfr::Status write_orders(const char* path) {
  auto writer = jfr::Writer::open(path);
  if (!writer) return writer.error();

  // With the generated structs.
  const auto ada = writer->intern(shop::Customer{.name = "Ada", .member = true});
  if (!ada) return ada.error();
  const std::array<shop::Item, 2> items = {{{"tea", 2}, {"cup", 1}}};
  jfr::Status status =
      writer->write(shop::Order{.customer = *ada, .items = items, .payload = 2048});
  if (!status) return status;

  // By name, as for a type that Writer::declare() added at run time.
  status =
      writer->write("shop.Order", {{"customer", jfr::Fields{{"name", "Grace"}}},
                                   {"items", jfr::List{jfr::Fields{{"sku", "pot"}, {"count", 1}}}},
                                   {"payload", 512}});
  return status ? writer->close() : status;
}

}  // namespace

int main(int argc, char** argv) {
  const jfr::Status status = write_orders(argc > 1 ? argv[1] : "orders.jfr");
  if (!status) std::cerr << status.error().message << '\n';
  return status ? 0 : 1;
}
