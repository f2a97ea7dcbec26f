#include "unwind/guarded_memory.hpp"

#include <cstring>

namespace jfr::detail::unwind {

Result<FaultGuard> FaultGuard::install(GuardMode mode) {
  if (mode == GuardMode::system_call) return FaultGuard(false);
  if (os::add_fault_handler()) return FaultGuard(true);
  return Error{ErrorCode::no_resources, "cannot install a handler of SIGSEGV and SIGBUS"};
}

FaultGuard::~FaultGuard() {
  if (counted_) os::remove_fault_handler();
}

bool Memory::uses_handler() noexcept {
  if (method_ == Method::undecided)
    method_ = loads_.begin() ? Method::guarded_loads : Method::system_call;
  return method_ == Method::guarded_loads;
}

bool Memory::try_copy(void* to, std::uintptr_t from, std::size_t size) noexcept {
  if (size == 0) return true;
  const bool copied = is_mapped(from, size) || uses_handler()
                          ? os::libjfr_guarded_copy(to, from, size).succeeded != 0
                          : copier_.copy(to, from, size);
  if (!copied) std::memset(to, 0, size);
  return copied;
}

bool Memory::copy(void* to, std::uintptr_t from, std::size_t size) noexcept {
  const bool copied = try_copy(to, from, size);
  if (!copied) faulted_ = true;
  return copied;
}

std::uint64_t Memory::load(std::uintptr_t address, std::size_t size) noexcept {
  if (method_ != Method::guarded_loads) [[unlikely]]
    return load_by_copy(address, size);
  const os::Loaded loaded = size == 8   ? os::libjfr_guarded_load_8(address)
                            : size == 4 ? os::libjfr_guarded_load_4(address)
                            : size == 2 ? os::libjfr_guarded_load_2(address)
                                        : os::libjfr_guarded_load_1(address);
  if (loaded.succeeded == 0) faulted_ = true;
  return loaded.value;
}

[[gnu::noinline]] std::uint64_t Memory::load_by_copy(std::uintptr_t address,
                                                     std::size_t size) noexcept {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t value = 0;
  copy(&value, address, size);
  return value;
}

}  // namespace jfr::detail::unwind
