#include "jvm/hotspot/vm_structs.hpp"

#include <dlfcn.h>

#include <bit>
#include <cstring>

namespace jfr::detail::hotspot {
namespace {

template <class T>
T load(Address address) {
  T value{};
  std::memcpy(static_cast<void*>(&value), std::bit_cast<const void*>(address), sizeof value);
  return value;
}

// One of the gHotSpotVM… tables. Exported variables give its start, the distance between its rows
// and the offset of each column. A row with no name ends it.
class Table {
 public:
  Table(void* library, const char* name)
      : library_(library), prefix_(std::string("gHotSpotVM").append(name)) {}

  Address column(const char* name) { return variable(std::string("Entry") + name + "Offset"); }

  /// Calls `use` with the name and the address of each row, unless a column was missing.
  template <class Use>
  void for_each_row(const char* name_column, Use use) {
    const Address name = column(name_column);
    const Address stride = variable("EntryArrayStride");
    Address row = variable("s");
    for (; complete_ && row != 0 && load<const char*>(row + name) != nullptr; row += stride)
      use(load<const char*>(row + name), row);
  }

 private:
  Address variable(const std::string& suffix) {
    const void* const found = ::dlsym(library_, (prefix_ + suffix).c_str());
    complete_ &= found != nullptr;
    return found == nullptr ? 0 : load<Address>(std::bit_cast<Address>(found));
  }

  void* library_;
  std::string prefix_;
  bool complete_ = true;
};

}  // namespace

VmStructs::VmStructs(void* library) {
  if (library == nullptr) return;
  Table types(library, "Type");
  const Address size = types.column("Size");
  types.for_each_row(
      "TypeName", [&](const char* name, Address row) { sizes_[name] = load<Address>(row + size); });

  Table constants(library, "IntConstant");
  const Address value = constants.column("Value");
  constants.for_each_row("Name", [&](const char* name, Address row) {
    constants_[name] = load<std::int32_t>(row + value);
  });

  Table fields(library, "Struct");
  const Address field_name = fields.column("FieldName");
  const Address field_type = fields.column("TypeString");
  const Address is_static = fields.column("IsStatic");
  const Address offset = fields.column("Offset");
  const Address address = fields.column("Address");
  fields.for_each_row("TypeName", [&](const char* owner, Address row) {
    const char* const written = load<const char*>(row + field_type);
    std::string_view type = written == nullptr ? "" : written;
    if (type.starts_with("volatile ")) type.remove_prefix(type.find(' ') + 1);
    const Address width = type == "int16_t" ? 2 : type == "pid_t" ? 4 : size_of(type);
    fields_[std::string(owner) + "::" + load<const char*>(row + field_name)] = {
        .offset =
            load<Address>(row + (load<std::int32_t>(row + is_static) != 0 ? address : offset)),
        .width = static_cast<std::uint8_t>(width == 0 || width > kWord ? kWord : width),
        .is_signed = type == "int16_t" || type == "short"};
  });
}

VmField VmStructs::field(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const auto found = fields_.find(std::string(name)); found != fields_.end())
      return found->second;
  }
  return {};
}

Address VmStructs::size_of(std::string_view type) const {
  const auto found = sizes_.find(type);
  return found == sizes_.end() ? 0 : found->second;
}

std::optional<std::int64_t> VmStructs::constant(std::string_view name) const {
  const auto found = constants_.find(name);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

bool VmStructs::flag(std::string_view name) const {
  const VmField all = field({"JVMFlag::flags", "Flag::flags"});
  const VmField count = field({"JVMFlag::numFlags", "Flag::numFlags"});
  const VmField flag_name = field({"JVMFlag::_name", "Flag::_name"});
  const VmField value = field({"JVMFlag::_addr", "Flag::_addr"});
  const Address size = size_of("JVMFlag") + size_of("Flag");  // a JVM has one of the two
  if (!all || !count || !flag_name || !value) return false;
  for (Address i = 0; i < load<Address>(count.offset); ++i) {
    const Address entry = load<Address>(all.offset) + i * size;
    const char* const text = load<const char*>(entry + flag_name.offset);
    if (text != nullptr && text == name) return load<bool>(load<Address>(entry + value.offset));
  }
  return false;
}

}  // namespace jfr::detail::hotspot
