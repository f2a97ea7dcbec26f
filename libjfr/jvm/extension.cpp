#include "jvm/extension.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>

#include <jfr/jvm.h>

#include "jvm/jvm_handles.hpp"

namespace jfr::detail::jvm {
namespace {

constexpr const char* kRequestId = "com.sun.hotspot.functions.RequestStackTrace";
// A later revision of the draft has the same function under this id.
constexpr const char* kLaterRequestId = "com.sun.hotspot.functions.RequestJFRStackTrace";
constexpr const char* kInitializeId = "com.sun.hotspot.functions.InitializeRequestStackTrace";

using ListFunctions = jvmtiError(JNICALL*)(jvmtiEnv*, jint*, jvmtiExtensionFunctionInfo**);
std::atomic<ListFunctions> jvms_own_list = nullptr;

template <class T>
std::span<T> items(T* first, jint count) {
  return {first, first == nullptr ? 0 : static_cast<std::size_t>(count)};
}

void deallocate(jvmtiEnv* jvmti, void* memory) {
  jvmti->Deallocate(static_cast<unsigned char*>(memory));
}

// Each part of an entry is an allocation of its own.
template <class Info>
void free_parts(jvmtiEnv* jvmti, const Info& info) {
  deallocate(jvmti, info.id);
  deallocate(jvmti, info.short_description);
  for (const jvmtiParamInfo& parameter : items(info.params, info.param_count))
    deallocate(jvmti, parameter.name);
  deallocate(jvmti, info.params);
  if constexpr (requires { info.errors; }) deallocate(jvmti, info.errors);
}

template <class Info, class Value>
Value find_extension(jvmtiEnv* jvmti, jvmtiError (jvmtiEnv::*list)(jint*, Info**),
                     std::string_view id, Value Info::* member) {
  jint count = 0;
  Allocated<Info> all(jvmti);
  Value found{};
  if ((jvmti->*list)(&count, all.out()) != JVMTI_ERROR_NONE) return found;
  for (const Info& info : items(all.get(), count)) {
    if (info.id == id) found = info.*member;
    free_parts(jvmti, info);
  }
  return found;
}

// Makes copies that the caller of GetExtensionFunctions is to deallocate.
struct Copier {
  jvmtiEnv* jvmti;
  bool failed = false;

  template <class T>
  T* copy(std::span<const T> values, std::size_t more = 0) {
    unsigned char* memory = nullptr;
    const auto size = static_cast<jlong>((values.size() + more) * sizeof(T));
    failed |= jvmti->Allocate(size, &memory) != JVMTI_ERROR_NONE;
    if (memory != nullptr) std::ranges::copy(values, reinterpret_cast<T*>(memory));
    return reinterpret_cast<T*>(memory);
  }
  char* text(const char* value) { return copy(std::span(value, std::strlen(value) + 1)); }

  template <class Function>
  jvmtiExtensionFunctionInfo entry(Function* function, const char* id, const char* description,
                                   std::span<const jvmtiParamInfo> parameters,
                                   std::span<const jvmtiError> errors) {
    jvmtiParamInfo* const copied = copy(parameters);
    for (jvmtiParamInfo& each : items(copied, static_cast<jint>(parameters.size())))
      each.name = text(each.name);
    return {.func = std::bit_cast<jvmtiExtensionFunction>(function),
            .id = text(id),
            .short_description = text(description),
            .param_count = static_cast<jint>(parameters.size()),
            .params = copied,
            .error_count = static_cast<jint>(errors.size()),
            .errors = copy(errors)};
  }
};

// Everything is set up by the time that the function is listed.
jvmtiError JNICALL initialize_requests(jvmtiEnv* /*env*/) { return JVMTI_ERROR_NONE; }

jvmtiError JNICALL list_with_ours(jvmtiEnv* jvmti, jint* count, jvmtiExtensionFunctionInfo** list) {
  if (const jvmtiError error = jvms_own_list.load()(jvmti, count, list); error != JVMTI_ERROR_NONE)
    return error;
  const std::span<const jvmtiExtensionFunctionInfo> own = items(*list, *count);
  const auto lacks = [&](std::string_view id) {
    return std::ranges::none_of(own, [&](const auto& info) { return info.id == id; });
  };

  static constexpr std::array kErrors = {JVMTI_ERROR_INVALID_THREAD, JVMTI_ERROR_NOT_AVAILABLE};
  static constexpr auto kParameters = std::to_array<jvmtiParamInfo>({
      {const_cast<char*>("thread"), JVMTI_KIND_IN, JVMTI_TYPE_JTHREAD, JNI_TRUE},
      {const_cast<char*>("ucontext"), JVMTI_KIND_IN_PTR, JVMTI_TYPE_CVOID, JNI_TRUE},
      {const_cast<char*>("user_data"), JVMTI_KIND_IN, JVMTI_TYPE_JLONG, JNI_FALSE},
  });
  Copier copier{jvmti};
  std::array<jvmtiExtensionFunctionInfo, 3> room{};
  std::size_t added = 0;
  for (const char* id : {kRequestId, kLaterRequestId}) {
    if (lacks(id))
      room.at(added++) =
          copier.entry(jfr_jvm_request_stack_trace, id,
                       "Writes a jdk.StackTraceRequest event (libjfr)", kParameters, kErrors);
  }
  if (lacks(kRequestId) && lacks(kInitializeId))
    room.at(added++) = copier.entry(initialize_requests, kInitializeId,
                                    "Optional; it has nothing to do (libjfr)", {}, {});
  const std::span ours = std::span(room).first(added);
  jvmtiExtensionFunctionInfo* const longer = copier.copy(own, ours.size());
  if (copier.failed) {
    for (const auto& info : ours) free_parts(jvmti, info);
    deallocate(jvmti, longer);
    return JVMTI_ERROR_NONE;
  }
  std::ranges::copy(ours, longer + own.size());
  deallocate(jvmti, *list);
  *list = longer;
  *count += static_cast<jint>(ours.size());
  return JVMTI_ERROR_NONE;
}

}  // namespace

jvmtiExtensionFunction find_extension_function(jvmtiEnv* jvmti, std::string_view id) {
  return find_extension(jvmti, &jvmtiEnv::GetExtensionFunctions, id,
                        &jvmtiExtensionFunctionInfo::func);
}

jint find_extension_event(jvmtiEnv* jvmti, std::string_view id) {
  return find_extension(jvmti, &jvmtiEnv::GetExtensionEvents, id,
                        &jvmtiExtensionEventInfo::extension_event_index);
}

// HotSpot has one table of functions for all environments, in writable memory.
void offer_extension(jvmtiEnv* jvmti) noexcept {
  auto* const table = const_cast<jvmtiInterface_1_*>(jvmti->functions);
  if (ListFunctions none = nullptr;
      jvms_own_list.compare_exchange_strong(none, table->GetExtensionFunctions))
    table->GetExtensionFunctions = list_with_ours;
}

}  // namespace jfr::detail::jvm
