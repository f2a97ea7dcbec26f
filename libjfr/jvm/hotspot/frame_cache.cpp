#include "jvm/hotspot/frame_cache.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <string_view>

namespace jfr::detail::hotspot {
namespace {

constexpr unsigned kSlotBits = 17;
constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
constexpr std::size_t kSlotsTried = 4;
constexpr std::size_t kTableSize = kSlots * sizeof(std::uint32_t);
constexpr std::size_t kGenerationSize = std::size_t{12} << 20;

// The compile id under which a method's names are kept. No compilation has it.
constexpr std::uint32_t kNamesId = UINT32_MAX;

// From JDK 15 on, a hidden class's name ends in "+0x" and its address. Before that, the only ones
// with methods that are not annotated as hidden are the classes of lambdas.
bool is_hidden_class(std::string_view name) noexcept {
  return name.find("+0x") != std::string_view::npos ||
         name.find("$$Lambda$") != std::string_view::npos;
}

void classify(MethodNames& names) noexcept {
  using enum MethodNames::Landmark;
  const std::string_view owner(names.class_name(), names.class_size);
  const std::string_view name(names.name(), names.name_size);
  names.hidden |= is_hidden_class(owner);
  names.ascii = std::all_of(names.class_name(), names.descriptor() + names.descriptor_size,
                            [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
  if (owner.starts_with("java/lang/VirtualThread")) names.landmark = virtual_thread;
  if (owner != "jdk/internal/vm/Continuation") return;
  if (name == "enter") names.landmark = continuation_enter;
  if (name == "run") names.landmark = continuation_run;
  names.hidden |= name == "enterSpecial";
}

}  // namespace

// A MethodNames follows it, or `count` frames.
struct CacheGeneration::Entry {
  Address key;
  std::uint32_t id;
  std::uint32_t count;
};

CacheGeneration::CacheGeneration()
    : memory_(
          static_cast<std::uint8_t*>(::mmap(nullptr, kGenerationSize, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      used_(kTableSize) {
  if (memory_ == MAP_FAILED) throw std::bad_alloc();
}

CacheGeneration::~CacheGeneration() { ::munmap(memory_, kGenerationSize); }

void CacheGeneration::clear() noexcept {
  // The system refuses to take back locked pages.
  if (::madvise(memory_, kGenerationSize, MADV_DONTNEED) != 0) std::memset(memory_, 0, kTableSize);
  used_ = kTableSize;
  recent_frames_.clear();
}

std::atomic_ref<std::uint32_t> CacheGeneration::slot(Address key, std::size_t step) const noexcept {
  const std::size_t first = key * 0x9E3779B97F4A7C15 >> (64 - kSlotBits);
  return std::atomic_ref(reinterpret_cast<std::uint32_t*>(memory_)[(first + step) % kSlots]);
}

const CacheGeneration::Entry* CacheGeneration::find(Address key, std::uint32_t id) const noexcept {
  for (std::size_t step = 0; step < kSlotsTried; ++step) {
    const std::uint32_t offset = slot(key, step).load(std::memory_order_acquire);
    if (offset == 0) break;
    const auto* const entry = reinterpret_cast<const Entry*>(memory_ + offset);
    if (entry->key == key && entry->id == id) return entry;
  }
  return nullptr;
}

CacheGeneration::Entry* CacheGeneration::allocate(Address key, std::uint32_t id,
                                                  std::size_t size) noexcept {
  const std::size_t whole = (sizeof(Entry) + size + kWord - 1) / kWord * kWord;
  const std::size_t offset = used_.fetch_add(whole, std::memory_order_relaxed);
  return offset + whole > kGenerationSize ? nullptr : new (memory_ + offset) Entry{key, id, 0};
}

// It may take the slot of another entry. That one stays valid for the stacks that point to it.
void CacheGeneration::publish(const Entry& entry) noexcept {
  std::size_t step = 0;
  for (; step < kSlotsTried - 1; ++step) {
    const std::uint32_t taken = slot(entry.key, step).load(std::memory_order_acquire);
    if (taken == 0 || reinterpret_cast<const Entry*>(memory_ + taken)->key == entry.key) break;
  }
  const auto offset = reinterpret_cast<const std::uint8_t*>(&entry) - memory_;
  slot(entry.key, step).store(static_cast<std::uint32_t>(offset), std::memory_order_release);
}

RawFrame CacheGeneration::frame_in(unwind::Memory& memory, const MethodView& method,
                                   RawFrame::Kind kind, std::int32_t bytecode_index) noexcept {
  const MethodNames* const names = names_of(memory, method);
  if (names == nullptr) return {};
  // The JVM uses -1 for a method's entry, and for a native method.
  bytecode_index = std::clamp(bytecode_index, 0, UINT16_MAX);
  return {.kind = kind,
          .bytecode_index = static_cast<std::uint16_t>(bytecode_index),
          .line = method.line_at(bytecode_index),
          .subject = reinterpret_cast<Address>(names)};
}

// The JVM may use a method's address again, so an earlier copy counts only if its names are still
// the same.
const MethodNames* CacheGeneration::names_of(unwind::Memory& memory,
                                             const MethodView& method) noexcept {
  const VmText owner = method.class_name();
  const VmText name = method.name();
  const VmText descriptor = method.descriptor();
  const std::uint16_t modifiers = method.modifiers();
  if (const Entry* const known = find(method.address(), kNamesId)) {
    const auto* const names = reinterpret_cast<const MethodNames*>(known + 1);
    if (modifiers == names->modifiers && name.equals(memory, {names->name(), names->name_size}) &&
        owner.equals(memory, {names->class_name(), names->class_size}) &&
        descriptor.equals(memory, {names->descriptor(), names->descriptor_size})) {
      return names;
    }
  }
  if (owner.size == 0 || name.size == 0 || !method.is_sound()) return nullptr;

  // NOLINTNEXTLINE(misc-const-correctness): the names are made in the memory behind it
  Entry* const entry = allocate(method.address(), kNamesId,
                                sizeof(MethodNames) + owner.size + name.size + descriptor.size + 3);
  if (entry == nullptr) return nullptr;
  auto* const names =
      new (entry + 1) MethodNames{.class_size = static_cast<std::uint16_t>(owner.size),
                                  .name_size = static_cast<std::uint16_t>(name.size),
                                  .descriptor_size = static_cast<std::uint16_t>(descriptor.size),
                                  .modifiers = modifiers,
                                  .hidden = method.has_hiding_annotation()};
  auto* out = reinterpret_cast<char*>(names + 1);
  for (const VmText& text : {owner, name, descriptor}) {
    if (!memory.copy(out, text.address, text.size)) return nullptr;
    out += text.size;
    *out++ = '\0';
  }
  classify(*names);
  publish(*entry);
  return names;
}

std::span<const RawFrame> CacheGeneration::find_site(Address pc, std::uint32_t id) const noexcept {
  const Entry* const entry = id == kNamesId ? nullptr : find(pc, id);
  if (entry == nullptr) return {};
  return {reinterpret_cast<const RawFrame*>(entry + 1), entry->count};
}

void CacheGeneration::prefetch_site(Address pc) const noexcept {
  __builtin_prefetch(memory_ + slot(pc, 0).load(std::memory_order_relaxed));
}

void CacheGeneration::add_site(Address pc, std::uint32_t id,
                               std::span<const RawFrame> frames) noexcept {
  Entry* const entry = id == kNamesId ? nullptr : allocate(pc, id, frames.size_bytes());
  if (entry == nullptr) return;
  entry->count = static_cast<std::uint32_t>(frames.size());
  std::memcpy(static_cast<void*>(entry + 1), frames.data(), frames.size_bytes());
  publish(*entry);
}

unsigned FrameCache::acquire() noexcept {
  while (true) {
    const unsigned number = current_.load();
    generations_[number].stacks_.fetch_add(1);
    // Otherwise renew() may have seen no stack, and be emptying it.
    if (current_.load() == number) return number;
    release(number);
  }
}

void FrameCache::renew() noexcept {
  const unsigned older = 1 - current_;
  if (!older_is_empty_ && generations_[older].stacks_ == 0) {
    generations_[older].clear();
    older_is_empty_ = true;
  }
  if (older_is_empty_ && generations_[current_].used_ > kGenerationSize / 2) {
    current_ = older;
    older_is_empty_ = false;
  }
}

}  // namespace jfr::detail::hotspot
