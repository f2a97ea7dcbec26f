#include "check/standard_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "query/view.hpp"

namespace jfr::detail::check {
namespace {

// The event types that `jfr metadata` lists for recordings of JDK 8 to 25, without "jdk.".
constexpr std::string_view kJdkEventNames =
    " ActiveRecording ActiveSetting AllocationRequiringGC BiasedLockClassRevocation "
    "BiasedLockRevocation BiasedLockSelfRevocation BooleanFlag BooleanFlagChanged CPUInformation "
    "CPULoad CPUTimeSample CPUTimeSamplesLost CPUTimeStampCounter ClassDefine ClassLoad "
    "ClassLoaderStatistics ClassLoadingStatistics ClassRedefinition ClassUnload "
    "CodeCacheConfiguration CodeCacheFull CodeCacheStatistics CodeSweeperConfiguration "
    "CodeSweeperStatistics Compilation CompilationFailure CompilerConfiguration CompilerInlining "
    "CompilerPhase CompilerQueueUtilization CompilerStatistics ConcurrentModeFailure "
    "ContainerCPUThrottling ContainerCPUUsage ContainerConfiguration ContainerIOUsage "
    "ContainerMemoryUsage ContinuationFreeze ContinuationFreezeFast ContinuationFreezeSlow "
    "ContinuationThaw ContinuationThawFast ContinuationThawSlow DataLoss Deoptimization "
    "DeprecatedInvocation Deserialization DirectBufferStatistics DoubleFlag DoubleFlagChanged "
    "DumpReason EvacuationFailed EvacuationInformation ExceptionStatistics ExecuteVMOperation "
    "ExecutionSample FileForce FileRead FileWrite FinalizerStatistics Flush G1AdaptiveIHOP "
    "G1BasicIHOP G1EvacuationOldStatistics G1EvacuationYoungStatistics G1GarbageCollection "
    "G1HeapRegionInformation G1HeapRegionTypeChange G1HeapSummary G1MMU GCCPUTime GCConfiguration "
    "GCHeapConfiguration GCHeapMemoryPoolUsage GCHeapMemoryUsage GCHeapSummary GCLocker "
    "GCPhaseConcurrent GCPhaseConcurrentLevel1 GCPhaseConcurrentLevel2 GCPhaseParallel "
    "GCPhasePause GCPhasePauseLevel1 GCPhasePauseLevel2 GCPhasePauseLevel3 GCPhasePauseLevel4 "
    "GCReferenceStatistics GCSurvivorConfiguration GCTLABConfiguration GarbageCollection HeapDump "
    "InitialEnvironmentVariable InitialSecurityProperty InitialSystemProperty IntFlag "
    "IntFlagChanged JITRestart JVMInformation JavaAgent JavaErrorThrow JavaExceptionThrow "
    "JavaMonitorDeflate JavaMonitorEnter JavaMonitorInflate JavaMonitorNotify "
    "JavaMonitorStatistics JavaMonitorWait JavaThreadStatistics LoaderConstraintsTableStatistics "
    "LongFlag LongFlagChanged MetaspaceAllocationFailure MetaspaceChunkFreeListSummary "
    "MetaspaceGCThreshold MetaspaceOOM MetaspaceSummary MethodTiming MethodTrace ModuleExport "
    "ModuleRequire NativeAgent NativeLibrary NativeLibraryLoad NativeLibraryUnload "
    "NativeMemoryUsage NativeMemoryUsageTotal NativeMethodSample NetworkUtilization OSInformation "
    "ObjectAllocationInNewTLAB ObjectAllocationOutsideTLAB ObjectAllocationSample ObjectCount "
    "ObjectCountAfterGC OldGarbageCollection OldObjectSample PSHeapSummary "
    "ParallelOldGarbageCollection PhysicalMemory PlaceholderTableStatistics ProcessStart "
    "PromoteObjectInNewPLAB PromoteObjectOutsidePLAB PromotionFailed "
    "ProtectionDomainCacheTableStatistics RedefineClasses ReservedStackActivation ResidentSetSize "
    "RetransformClasses SafepointBegin SafepointCleanup SafepointCleanupTask SafepointEnd "
    "SafepointLatency SafepointStateSynchronization SafepointWaitBlocked "
    "SecurityPropertyModification SecurityProviderService SerializationMisdeclaration "
    "ShenandoahEvacuationInformation ShenandoahHeapRegionInformation "
    "ShenandoahHeapRegionStateChange Shutdown SocketRead SocketWrite StringFlag StringFlagChanged "
    "StringTableStatistics SwapSpace SweepCodeCache SymbolTableStatistics SyncOnValueBasedClass "
    "SystemGC SystemProcess TLSHandshake TenuringDistribution ThreadAllocationStatistics "
    "ThreadCPULoad ThreadContextSwitchRate ThreadDump ThreadEnd ThreadPark ThreadSleep "
    "ThreadStart UnsignedIntFlag UnsignedIntFlagChanged UnsignedLongFlag UnsignedLongFlagChanged "
    "VirtualThreadEnd VirtualThreadPinned VirtualThreadStart VirtualThreadSubmitFailed "
    "VirtualizationInformation X509Certificate X509Validation YoungGarbageCollection "
    "YoungGenerationConfiguration ZAllocationStall ZOldGarbageCollection ZPageAllocation "
    "ZRelocationSet ZRelocationSetGroup ZStatisticsCounter ZStatisticsSampler ZThreadPhase "
    "ZUncommit ZUnmap ZYoungGarbageCollection ";

// For each event type, the fields that views read, each with the first view that does.
using NeededFields = std::map<std::string, std::map<std::string, std::string>, std::less<>>;

void add_needs(const query::View& view, NeededFields& needed) {
  for (const query::Source& source : view.query.sources) {
    std::vector<std::string> fields = view.query.keys;
    fields.push_back(source.tested);
    for (const query::Column& column : view.essential) {
      if (column.sources.empty() || std::ranges::count(column.sources, source.alias) > 0)
        fields.push_back(source.field_for(column.field));
    }
    for (std::string& field : fields) {
      if (field.empty() || field == query::kTypeField || field.starts_with(query::kKeyPrefix))
        continue;
      if (field.starts_with('@') || field == "topFrame") field = model::kStackTrace;
      // If the first field of a path is there, its type is one of the base types, which other rules
      // check.
      const std::size_t start = field.starts_with('.') ? 1 : 0;
      needed[source.events].emplace(field.substr(start, field.find('.', start) - start), view.name);
    }
  }
}

}  // namespace

bool is_standard_type(std::string_view name) {
  const auto is_named = [&](const Type& type) {
    return type.kind == TypeKind::event &&
           (type.name == name || model::simple_name(type.name) == name);
  };
  if (std::ranges::any_of(builtin_schema(), is_named)) return true;
  if (name.starts_with("jdk.")) name.remove_prefix(name.find('.') + 1);
  return kJdkEventNames.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

std::string fields_missing_for_views(const model::Layout& type) {
  static const NeededFields needed = [] {
    NeededFields all;
    for (const query::ViewDefinition& definition : query::view_definitions())
      add_needs(query::make_view(definition), all);
    return all;
  }();
  const auto fields = needed.find(type.name());
  if (fields == needed.end()) return "";
  std::vector<std::string> missing;
  for (const auto& [field, view] : fields->second) {
    if (type.position_of(field) == type.slots.size())
      missing.push_back(fmt::format("{}, which the view {} needs", field, view));
  }
  return fmt::to_string(fmt::join(missing, ", and "));
}

}  // namespace jfr::detail::check
