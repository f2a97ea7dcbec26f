#include "jvm/hotspot/layout.hpp"

#include <string>

namespace jfr::detail::hotspot {
namespace {

#if defined(__x86_64__)
constexpr bool kKnownProcessor = true;
#else
constexpr bool kKnownProcessor = false;
#endif

// Looks things up, and remembers the first that is missing.
struct Finder {
  const VmStructs& structs;
  std::string missing = {};

  template <class T>
  T need(T found, std::string_view name) {
    if (!found && missing.empty()) missing = name;
    return found;
  }
  template <class... Others>
  VmField operator()(std::string_view name, Others... others) {
    return need(structs.field({name, others...}), name);
  }
  bool has(std::string_view name) const { return static_cast<bool>(structs.field({name})); }
  Address size_of(std::string_view type) { return need(structs.size_of(type), type); }
  std::int64_t method_flag(const std::string& name) {
    const auto old = structs.constant("ConstMethod::_" + name);
    return need(old ? old : structs.constant("ConstMethodFlags::_misc_" + name), name).value_or(0);
  }
  BlobPlace address_or_distance(std::string_view address, VmField distance) {
    return has(address) ? BlobPlace{(*this)(address), {}} : BlobPlace{{}, need(distance, address)};
  }
};

void find_code_cache(Finder& find, Layout& layout) {
  if (find.has("CodeCache::_heaps")) {
    layout.heap_list = find("CodeCache::_heaps");
    layout.heap_list_length = find("GrowableArrayBase::_len", "GenericGrowableArray::_len");
    layout.heap_list_data = find("GrowableArray<int>::_data");
  } else {
    layout.single_heap = find("CodeCache::_heap");
  }
  layout.heap_memory = find("CodeHeap::_memory");
  layout.heap_segment_map = find("CodeHeap::_segmap");
  layout.heap_segment_shift = find("CodeHeap::_log2_segment_size");
  layout.space_low = find("VirtualSpace::_low");
  layout.space_high = find("VirtualSpace::_high");
  layout.space_limit = find("VirtualSpace::_high_boundary");
  layout.block_used = find("HeapBlock::Header::_used");
  layout.block_header_size = find.size_of("HeapBlock");

  layout.blob_name = find("CodeBlob::_name");
  layout.blob_size = find("CodeBlob::_size");
  layout.blob_frame_words = find("CodeBlob::_frame_size");
  layout.blob_frame_complete = find("CodeBlob::_frame_complete_offset");
  layout.code_start = find.address_or_distance("CodeBlob::_code_begin",
                                               find.structs.field({"CodeBlob::_code_offset"}));
}

void find_compiled_methods(Finder& find, Layout& layout) {
  const VmStructs& structs = find.structs;
  layout.nmethod_method = find("nmethod::_method", "CompiledMethod::_method");
  layout.nmethod_id = find("nmethod::_compile_id");
  layout.nmethod_original_pc = find("nmethod::_orig_pc_offset");
  layout.deoptimization_handler = find.address_or_distance(
      "CompiledMethod::_deopt_handler_begin",
      structs.field({"nmethod::_deopt_handler_offset", "nmethod::_deoptimize_offset"}));
  layout.method_handle_deoptimization_handler = find.address_or_distance(
      "CompiledMethod::_deopt_mh_handler_begin",
      structs.field({"nmethod::_deopt_mh_handler_offset", "nmethod::_deoptimize_mh_offset"}));

  // From JDK 23 on, the debug information lies outside the code cache.
  const VmField outside = structs.field({"nmethod::_immutable_data"});
  layout.pc_descriptions = {outside, find("nmethod::_scopes_pcs_offset")};
  layout.pc_descriptions_end = {
      outside, find(outside ? "nmethod::_scopes_data_offset" : "nmethod::_dependencies_offset")};
  layout.scopes = outside
                      ? layout.pc_descriptions_end
                      : find.address_or_distance("CompiledMethod::_scopes_data_begin",
                                                 structs.field({"nmethod::_scopes_data_offset"}));
  if (find.has("CodeBlob::_mutable_data")) {
    layout.metadata = {find("CodeBlob::_mutable_data"), find("CodeBlob::_relocation_size")};
  } else {
    layout.metadata = {{}, find("nmethod::_metadata_offset")};
    if (outside) layout.metadata_origin = find("CodeBlob::_data_offset");
  }
  layout.pc_description_size = find.size_of("PcDesc");
  layout.pc_offset = find("PcDesc::_pc_offset");
  layout.pc_scope = find("PcDesc::_scope_decode_offset");
}

void find_interpreter_and_anchors(Finder& find, Layout& layout) {
  layout.interpreter_code = find("AbstractInterpreter::_code");
  layout.queue_buffer = find("StubQueue::_stub_buffer");
  layout.queue_begin = find("StubQueue::_queue_begin");
  layout.queue_end = find("StubQueue::_queue_end");
  layout.codelet_size = find("InterpreterCodelet::_size");
  layout.codelet_description = find("InterpreterCodelet::_description");
  layout.call_stub_return = find("StubRoutines::_call_stub_return_address");
  layout.call_wrapper_anchor = find("JavaCallWrapper::_anchor");
  layout.thread_anchor = find("JavaThread::_anchor");
  layout.anchor_sp = find("JavaFrameAnchor::_last_Java_sp");
  layout.anchor_pc = find("JavaFrameAnchor::_last_Java_pc");
  layout.anchor_fp = find("JavaFrameAnchor::_last_Java_fp");

  layout.thread_trapped_pc = find("JavaThread::_saved_exception_pc");
  layout.thread_unpacked = find("JavaThread::_vframe_array_head");
  layout.unpacked_count = find("vframeArray::_frames");
  layout.unpacked_method = find("vframeArrayElement::_method");
  layout.unpacked_bytecode_index = find("vframeArrayElement::_bci");
  layout.unpacked_size = find.size_of("vframeArrayElement");
  // The array is the structure's last member, and is declared with one element.
  layout.unpacked_first = find.size_of("vframeArray") - layout.unpacked_size;
}

void find_methods(Finder& find, Layout& layout) {
  layout.method_const_part = find("Method::_constMethod");
  layout.method_access = find("Method::_access_flags");
  layout.const_pool = find("ConstMethod::_constants");
  layout.const_words = find("ConstMethod::_constMethod_size");
  layout.const_flags = find("ConstMethod::_flags._flags", "ConstMethod::_flags");
  layout.const_code_size = find("ConstMethod::_code_size");
  layout.const_name = find("ConstMethod::_name_index");
  layout.const_descriptor = find("ConstMethod::_signature_index");
  layout.const_header_size = find.size_of("ConstMethod");
  layout.has_lines_flag = find.method_flag("has_linenumber_table");
  layout.has_annotations_flag = find.method_flag("has_method_annotations");
  layout.pool_class = find("ConstantPool::_pool_holder");
  layout.pool_length = find("ConstantPool::_length");
  layout.pool_tags = find("ConstantPool::_tags");
  layout.pool_header_size = find.size_of("ConstantPool");
  layout.class_name = find("Klass::_name");
  layout.class_pool = find("InstanceKlass::_constants");
  layout.class_layout = find("Klass::_layout_helper");
  layout.symbol_length = find("Symbol::_length");
  layout.symbol_text = find("Symbol::_body");
  layout.collected_heap = find("Universe::_collectedHeap");
  layout.heap_collections = find("CollectedHeap::_total_collections");
}

}  // namespace

Result<Layout> Layout::of(const VmStructs& structs, int jdk) {
  if (!kKnownProcessor) return Error{ErrorCode::unsupported, "this processor is not x86-64"};
  if (jdk < kOldestJdk || jdk > kNewestJdk)
    return Error{ErrorCode::unsupported, "this is JDK " + std::to_string(jdk)};
  Finder find{structs};
  Layout layout;
  layout.jdk = jdk;
  find_code_cache(find, layout);
  find_compiled_methods(find, layout);
  find_interpreter_and_anchors(find, layout);
  find_methods(find, layout);
  if (find.missing.empty()) return layout;
  return Error{ErrorCode::unsupported, "this JVM does not describe " + find.missing};
}

}  // namespace jfr::detail::hotspot
