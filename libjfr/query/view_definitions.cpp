// The views of JDK 25's `jfr view`. ViewDefinition explains the notation. The titles and headings
// are the JDK's, with their spelling, because scripts look for them.
#include <array>

#include "query/view.hpp"

namespace jfr::detail::query {
namespace {

constexpr std::string_view kAllocations =
    "ObjectAllocationSample, ObjectAllocationInNewTLAB with tlabSize as weight, "
    "ObjectAllocationOutsideTLAB with allocationSize as weight";
constexpr std::string_view kThrows = "JavaErrorThrow, JavaExceptionThrow";
constexpr std::string_view kPhases =
    "Name = name; Average = avg(duration); P95 = i95(duration); Longest = max(duration); "
    "Count = count; Total = sum(duration) | down";
constexpr std::string_view kHotMethods =
    "Method = topFrame; Samples = count | down; Percent = count | share";
constexpr std::string_view kInContainer = "the JVM must run in a container";
constexpr std::string_view kTracksMemory = "the JVM needs -XX:NativeMemoryTracking=summary";

// clang-format off
constexpr auto kViews = std::to_array<ViewDefinition>({
    {"active-recordings", "Active Recordings", "ActiveRecording", "id",
     "Start = last(recordingStart); Duration = last(recordingDuration); Name = last(name); "
     "Destination = last(destination) | lines 5; Max Age = last(maxAge); "
     "Max Size = last(maxSize) | up", "per run"},
    {"active-settings", "Active Settings",
     "on=ActiveSetting if name is enabled, threshold=ActiveSetting if name is threshold, "
     "stack=ActiveSetting if name is stackTrace, period=ActiveSetting if name is period, "
     "cutoff=ActiveSetting if name is cutoff, throttle=ActiveSetting if name is throttle", "id",
     "Event Type = id | up; Enabled = last(on:value) | else; "
     "Threshold = last(threshold:value) | else; Stack Trace = last(stack:value) | else; "
     "Period = last(period:value) | else; Cutoff = last(cutoff:value) | else; "
     "Throttle = last(throttle:value) | else"},
    {"allocation-by-class", "Allocation by Class", kAllocations, "objectClass",
     "Object Type = objectClass; Allocation Pressure = sum(weight) | share | down", "top 25"},
    {"allocation-by-thread", "Allocation by Thread", kAllocations, "eventThread",
     "Thread = eventThread; Allocation Pressure = sum(weight) | share | down", "top 25"},
    {"allocation-by-site", "Allocation by Site", kAllocations, "topFrame",
     "Method = topFrame; Allocation Pressure = sum(weight) | share | down", "top 25"},
    {"blocked-by-system-gc", "Blocked by System.gc()", "SystemGC if invokedConcurrent is false", "",
     "startTime; duration | down; stackTrace | lines 10", "top 25"},
    {"class-loaders", "Class Loaders", "ClassLoaderStatistics", "classLoader, @key.classLoader",
     "classLoader | else null-bootstrap; Hidden Classes = last(hiddenClassCount) | new; "
     "last(classCount) | down", "per run"},
    {"class-modifications", "Class Modifications", "RetransformClasses, RedefineClasses",
     "redefinitionId",
     "Time = duration | down; Requested By = @loadedFrame; Operation = @type; Classes = classCount",
     "per run"},
    {"compiler-configuration", "Compiler Configuration", "CompilerConfiguration", "",
     "last(threadCount); "
     "Uses Dynamic Number of Compiler Threads = last(dynamicCompilerThreadCount) | new; "
     "last(tieredCompilation)", "form"},
    {"compiler-statistics", "Compiler Statistics", "CompilerStatistics", "",
     "last(compileCount); last(peakTimeSpent); last(totalTimeSpent); last(bailoutCount); "
     "last(osrCompileCount); last(standardCompileCount); last(osrBytesCompiled); "
     "last(standardBytesCompiled); Compilation Resulting Size = last(nmethodsSize) | new; "
     "last(nmethodCodeSize)", "form"},
    {"compiler-phases", "Concurrent Compiler Phases", "CompilerPhase", "phase",
     "Level = phaseLevel | up; Phase = phase; Average = avg(duration); P95 = i95(duration); "
     "Longest = max(duration); Count = count; Total = sum(duration) | down"},
    {"container-configuration", "Container Configuration", "ContainerConfiguration", "",
     "last(containerType); last(cpuSlicePeriod); last(cpuQuota); last(cpuShares); "
     "last(effectiveCpuCount); last(memorySoftLimit); last(memoryLimit); last(swapMemoryLimit); "
     "Container Host Total Memory = last(hostTotalMemory) | new", "form", kInContainer},
    {"container-cpu-usage", "Container CPU Usage", "ContainerCPUUsage", "",
     "last(cpuTime); last(cpuUserTime); last(cpuSystemTime)", "form", kInContainer},
    {"container-memory-usage", "Container Memory Usage", "ContainerMemoryUsage", "",
     "last(memoryFailCount); last(memoryUsage); last(swapMemoryUsage)", "form", kInContainer},
    {"container-io-usage", "Container I/O Usage", "ContainerIOUsage", "",
     "last(serviceRequests); last(dataTransferred)", "form", kInContainer},
    {"container-cpu-throttling", "Container CPU Throttling", "ContainerCPUThrottling", "",
     "last(cpuElapsedSlices); last(cpuThrottledSlices); last(cpuThrottledTime)", "form",
     kInContainer},
    {"contention-by-thread", "Contention by Thread", "JavaMonitorEnter", "eventThread",
     "Thread = eventThread; Count = count; Avg = avg(duration); P90 = i90(duration); "
     "Max. = max(duration) | down"},
    {"contention-by-class", "Contention by Lock Class", "JavaMonitorEnter", "monitorClass",
     "Lock Class = monitorClass; Count = count; Avg. = avg(duration); P90 = i90(duration); "
     "Max. = max(duration) | down"},
    {"contention-by-site", "Contention by Site", "JavaMonitorEnter", "stackTrace",
     "StackTrace = stackTrace; Count = count; Avg. = avg(duration); Max. = max(duration) | down"},
    {"contention-by-address", "Contention by Monitor Address", "JavaMonitorEnter", "monitorClass",
     "Monitor Address = address; Class = monitorClass; Threads = distinct(eventThread); "
     "Max Duration = max(duration) | down"},
    {"deprecated-methods-for-removal", "Deprecated Methods for Removal",
     "DeprecatedInvocation if forRemoval is true", "method",
     "Deprecated Method = method | cut start | up; "
     "Called from Class = values(@topClass) | lines 10000 | cut start"},
    {"cpu-information", "CPU Information", "CPUInformation", "",
     "first(cpu); first(sockets); first(cores); first(hwThreads); first(description)", "form"},
    {"cpu-load", "CPU Load Statistics", "CPULoad", "",
     "JVM User (Minimum) = min(jvmUser); JVM User (Average) = avg(jvmUser); "
     "JVM User (Maximum) = max(jvmUser); JVM System (Minimum) = min(jvmSystem); "
     "JVM System (Average) = avg(jvmSystem); JVM System (Maximum) = max(jvmSystem); "
     "Machine Total (Minimum) = min(machineTotal); Machine Total (Average) = avg(machineTotal); "
     "Machine Total (Maximum) = max(machineTotal)", "form"},
    {"cpu-load-samples", "CPU Load", "CPULoad", "",
     "Time = startTime | up; jvmUser; jvmSystem; machineTotal"},
    {"cpu-tsc", "CPU Time Stamp Counter", "CPUTimeStampCounter", "",
     "last(fastTimeAutoEnabled); last(fastTimeEnabled); last(fastTimeFrequency); last(osFrequency)",
     "form"},
    {"deoptimizations-by-reason", "Deoptimization by Reason", "Deoptimization", "reason",
     "reason; Count = count | down"},
    {"deoptimizations-by-site", "Deoptimization by Site", "Deoptimization", "method",
     "method; lineNumber; bci; Count = count | down"},
    {"events-by-count", "Event Types by Count", "*", "@type",
     "Event Type = @type; Count = count | down"},
    {"events-by-name", "Event Types by Name", "*", "@type",
     "Event Type = @type | up; Count = count"},
    {"environment-variables", "Environment Variables", "InitialEnvironmentVariable", "key",
     "key | up; last(value) | lines 20"},
    {"exception-count", "Exception Statistics", "ExceptionStatistics", "",
     "Exceptions Thrown = change(throwables)", "form"},
    {"exception-by-type", "Exceptions by Type", kThrows, "thrownClass",
     "Class = thrownClass; Count = count | down"},
    {"exception-by-message", "Exceptions by Message", kThrows, "message",
     "Message = message; Count = count | down"},
    {"exception-by-site", "Exceptions by Site", kThrows, "@creator",
     "Method = @creator; Count = count | down"},
    {"file-reads-by-path", "File Reads by Path", "FileRead", "path",
     "Path = path | lines 5; Reads = count; Total Read = sum(bytesRead) | down"},
    {"file-writes-by-path", "File Writes by Path", "FileWrite", "path",
     "Path = path | lines 5; Writes = count; Total Written = sum(bytesWritten) | down"},
    {"finalizers", "Finalizers", "FinalizerStatistics", "finalizableClass, @key.finalizableClass",
     "finalizableClass; last(objects) | down; last(totalFinalizersRun)", "latest, per run"},
    {"gc", "Garbage Collections",
     "gc=GarbageCollection, +young=YoungGarbageCollection, +old=OldGarbageCollection, "
     "+before=GCHeapSummary if when is Before GC, +after=GCHeapSummary if when is After GC", "gcId",
     "Start = gc:startTime | up; GC ID = gcId; Type = young+old:@type | else Unknown; "
     "Heap Before GC = before:heapUsed; Heap After GC = after:heapUsed; "
     "Longest Pause = gc:longestPause", "per run"},
    {"gc-concurrent-phases", "Concurrent GC Phases", "GCPhaseConcurrent, GCPhaseConcurrentLevel1",
     "name", kPhases},
    {"gc-parallel-phases", "Parallel GC Phases", "GCPhaseParallel", "name", kPhases},
    {"gc-configuration", "GC Configuration", "GCConfiguration", "",
     "Young GC = last(youngCollector); Old GC = last(oldCollector); "
     "Parallel GC Threads = last(parallelGCThreads); "
     "Concurrent GC Threads = last(concurrentGCThreads); "
     "Dynamic GC Threads = last(usesDynamicGCThreads); "
     "Concurrent Explicit GC = last(isExplicitGCConcurrent); "
     "Disable Explicit GC = last(isExplicitGCDisabled); Pause Target = last(pauseTarget); "
     "GC Time Ratio = last(gcTimeRatio)", "form"},
    {"gc-references", "GC References",
     "all=GCReferenceStatistics, soft=GCReferenceStatistics if type is Soft reference, "
     "weak=GCReferenceStatistics if type is Weak reference, "
     "phantom=GCReferenceStatistics if type is Phantom reference, "
     "final=GCReferenceStatistics if type is Final reference", "gcId",
     "Time = all:startTime; GC ID = gcId | up; Soft Ref. = soft:.count; Weak Ref. = weak:.count; "
     "Phantom Ref. = phantom:.count; Final Ref. = final:.count; Total Count = sum(all:.count)",
     "per run"},
    {"gc-pause-phases", "GC Pause Phases",
     "GCPhasePause, GCPhasePauseLevel1, GCPhasePauseLevel2, GCPhasePauseLevel3, GCPhasePauseLevel4",
     "name",
     "Type = @type | up; Name = name; Average = avg(duration); P95 = i95(duration); "
     "Longest = max(duration); Count = count; Total = sum(duration) | down"},
    {"gc-pauses", "GC Pauses", "GCPhasePause", "",
     "Total Pause Time = sum(duration); Number of Pauses = count; "
     "Minimum Pause Time = min(duration); Median Pause Time = i50(duration); "
     "Average Pause Time = avg(duration); P90 Pause Time = i90(duration); "
     "P95 Pause Time = i95(duration); P99 Pause Time = i99(duration); "
     "P99.9% Pause Time = i99.9(duration); Maximum Pause Time = max(duration)", "form"},
    {"gc-allocation-trigger", "GC Allocation Trigger", "AllocationRequiringGC", "@loadedFrame",
     "Trigger Method (Non-JDK) = @loadedFrame; Count = count; Total Requested = sum(size) | up"},
    {"gc-cpu-time", "GC CPU Time", "GCCPUTime", "",
     "GC User Time = sum(userTime); GC System Time = sum(systemTime); "
     "GC Wall Clock Time = sum(realTime); Total Time = change(startTime); GC Count = count",
     "form"},
    {"heap-configuration", "Heap Configuration", "GCHeapConfiguration", "",
     "last(initialSize); last(minSize); last(maxSize); last(usesCompressedOops); "
     "last(compressedOopsMode)", "form"},
    {"hot-methods", "Java Methods that Execute the Most",
     "ExecutionSample, datadog.ExecutionSample with stackTrace as stackTrace", "topFrame",
     kHotMethods, "top 25"},
    {"cpu-time-hot-methods", "Java Methods that Execute the Most from CPU Time Sampler",
     "CPUTimeSample", "topFrame", kHotMethods, "top 25"},
    {"cpu-time-statistics", "CPU Time Sample Statistics",
     "all=CPUTimeSample, good=CPUTimeSample if failed is false, "
     "failed=CPUTimeSample if failed is true, biased=CPUTimeSample if biased is true, "
     "lost=CPUTimeSamplesLost", "",
     "Successful Samples = count(good:); Failed Samples = count(failed:); "
     "Biased Samples = count(biased:); Total Samples = count(all:); "
     "Lost Samples = sum(lost:lostSamples)", "form"},
    {"jdk-agents", "JDK Agents", "JavaAgent, NativeAgent", "initializationTime, name, options",
     "Time = initializationTime | up; Initialization = initializationDuration; "
     "Name = name | lines 10 | cut start; Options = options | lines 10"},
    {"jvm-flags", "Command Line Flags",
     "IntFlag, UnsignedIntFlag, LongFlag, UnsignedLongFlag, DoubleFlag, BooleanFlag, StringFlag",
     "name", "Name = name | up; Value = last(value)"},
    {"jvm-information", "JVM Information", "JVMInformation", "",
     "PID = last(pid) | new; VM Start = last(jvmStartTime); Name = last(jvmName); "
     "Version = last(jvmVersion); VM Arguments = last(jvmArguments); "
     "Program Arguments = last(javaArguments)", "form"},
    {"latencies-by-type", "Latencies by Type",
     "JavaMonitorEnter, JavaMonitorWait, ThreadPark, ThreadSleep, FileRead, FileWrite, SocketRead, "
     "SocketWrite", "@type",
     "Event Type = @type; Count = count; Average = avg(duration); P 99 = i99(duration); "
     "Longest = max(duration); Total = sum(duration) | down"},
    {"memory-leaks-by-class", "Memory Leak Candidates by Class", "OldObjectSample", "object.type",
     "Alloc. Time = last(allocationTime) | up; Object Class = object.type; "
     "Object Age = last(objectAge) | new; Heap Usage = last(lastKnownHeapUsage)",
     "latest, per run"},
    {"memory-leaks-by-site", "Memory Leak Candidates by Site", "OldObjectSample", "@loadedFrame",
     "Alloc. Time = last(allocationTime) | up; Application Method = @loadedFrame; "
     "Object Age = last(objectAge) | new; Heap Usage = last(lastKnownHeapUsage)",
     "latest, per run"},
    {"method-timing", "Method Timing", "MethodTiming", "method, @key.method",
     "Timed Method = method; Invocations = last(invocations); Minimum Time = last(minimum) | ms; "
     "Average Time = last(average) | ms | down; Maximum Time = last(maximum) | ms",
     "latest, per run", "jdk.MethodTiming#filter must name the methods"},
    {"method-calls", "Method Calls", "MethodTrace", "method, topFrame",
     "Traced Method = method; Caller = topFrame; Invocations = count | down", "",
     "jdk.MethodTrace#filter must name the methods"},
    {"modules", "Modules", "ModuleRequire", ".source.name", "Name = .source.name | up"},
    {"monitor-inflation", "Monitor Inflation", "JavaMonitorInflate", "stackTrace, monitorClass",
     "stackTrace; monitorClass; Count = count; Total Duration = sum(duration) | down"},
    {"native-libraries", "Native Libraries", "NativeLibrary", "name",
     "name | lines 2 | up; baseAddress; topAddress"},
    {"native-library-failures", "Native Library Load/Unload Failures",
     "NativeLibraryLoad if success is false, NativeLibraryUnload if success is false", "",
     "Operation = @type | up; Library = name | cut start; "
     "Error Message = errorMessage | lines 10"},
    {"native-memory-committed", "Native Memory Committed", "NativeMemoryUsage", "type",
     "Memory Type = type; First Observed = first(committed); Average = avg(committed); "
     "Last Observed = last(committed); Maximum = max(committed) | down", "", kTracksMemory},
    {"native-memory-reserved", "Native Memory Reserved", "NativeMemoryUsage", "type",
     "Memory Type = type; First Observed = first(reserved); Average = avg(reserved); "
     "Last Observed = last(reserved); Maximum = max(reserved) | down", "", kTracksMemory},
    {"native-methods", "Waiting or Executing Native Methods", "NativeMethodSample", "topFrame",
     "Method = topFrame; Samples = count | down"},
    {"network-utilization", "Network Utilization", "NetworkUtilization", "networkInterface",
     "networkInterface; Avg. Read Rate = avg(readRate); Max. Read Rate = max(readRate); "
     "Avg. Write Rate = avg(writeRate); Max. Write Rate = max(writeRate) | up"},
    {"object-statistics", "Objects Occupying More than 1%", "ObjectCountAfterGC, ObjectCount",
     "objectClass, @key.objectClass",
     "Class = objectClass; Count = last(.count); Heap Space = last(totalSize) | down; "
     "Increase = change(totalSize)", "latest, per run"},
    {"pinned-threads", "Pinned Virtual Threads", "VirtualThreadPinned", "@loadedFrame",
     "Method = @loadedFrame; Pinned Count = count; Longest Pinning = max(duration); "
     "Total Time Pinned = sum(duration) | down"},
    {"thread-count", "Java Thread Statistics", "JavaThreadStatistics", "",
     "Time = startTime | up; activeCount; daemonCount; accumulatedCount; peakCount"},
    {"recording", "Recording Information", "all=*, end=Shutdown", "",
     "Event Count = count(all:); First Recorded Event = first(all:startTime); "
     "Last Recorded Event = last(all:startTime); "
     "Length of Recorded Events = change(all:startTime); Dump Reason = last(end:reason)", "form"},
    {"safepoints", "Safepoints",
     "begin=SafepointBegin, +end=SafepointEnd, +sync=SafepointStateSynchronization", "safepointId",
     "Start Time = begin:startTime | up; Duration = change(begin+end:startTime); "
     "State Syncronization = sync:duration; JNI Critical Threads = begin:jniCriticalThreadCount; "
     "Total Threads = begin:totalThreadCount", "per run"},
    {"longest-compilations", "Longest Compilations", "Compilation", "",
     "startTime; duration | down; method; compileLevel; succeded", "top 25"},
    {"longest-class-loading", "Longest Class Loading", "ClassLoad", "",
     "Time = startTime; Loaded Class = loadedClass; Load Time = duration | down", "top 25"},
    {"system-properties", "System Properties at Startup", "InitialSystemProperty", "key",
     "key | up; value | lines 25"},
    {"socket-writes-by-host", "Socket Writes by Host", "SocketWrite", "host",
     "Host = host | lines 2; Writes = count; Total Written = sum(bytesWritten) | down"},
    {"socket-reads-by-host", "Socket Reads by Host", "SocketRead", "host",
     "Host = host | lines 2; Reads = count; Total Read = sum(bytesRead) | down"},
    {"system-information", "System Information",
     "cpu=CPUInformation, memory=PhysicalMemory, os=OSInformation, host=VirtualizationInformation",
     "",
     "Total Physical Memory Size = last(memory:totalSize); OS Version = last(os:osVersion); "
     "Virtualization = last(host:name); CPU Type = last(cpu:cpu); "
     "Number of Cores = last(cpu:cores); Number of Hardware Threads = last(cpu:hwThreads); "
     "Number of Sockets = last(cpu:sockets); CPU Description = last(cpu:description)", "form"},
    {"system-processes", "System Processes", "SystemProcess", "pid",
     "First Observed = first(startTime); Last Observed = last(startTime); PID = pid; "
     "Command Line = first(commandLine) | cut start | up"},
    {"tlabs", "Thread Local Allocation Buffers",
     "in=ObjectAllocationInNewTLAB, out=ObjectAllocationOutsideTLAB", "",
     "Inside TLAB Count = count(in:); Inside TLAB Minimum Size = min(in:tlabSize); "
     "Inside TLAB Average Size = avg(in:tlabSize); Inside TLAB Maximum Size = max(in:tlabSize); "
     "Inside TLAB Total Allocation = sum(in:tlabSize); Outside TLAB Count = count(out:); "
     "OutSide TLAB Minimum Size = min(out:allocationSize); "
     "Outside TLAB Average Size = avg(out:allocationSize); "
     "Outside TLAB Maximum Size = max(out:allocationSize); "
     "Outside TLAB Total Allocation = sum(out:allocationSize)", "form"},
    {"thread-allocation", "Thread Allocation Statistics", "ThreadAllocationStatistics",
     "thread.javaThreadId, thread.osThreadId",
     "Thread = thread; Allocated = last(allocated) | down; Percentage = last(allocated) | share",
     "per run"},
    {"thread-cpu-load", "Thread CPU Load", "ThreadCPULoad",
     "eventThread.javaThreadId, eventThread.osThreadId",
     "Thread = eventThread; System = last(system); User = last(user) | down", "per run"},
    {"thread-start", "Platform Thread Start by Method", "start=ThreadStart, ThreadEnd",
     "eventThread.javaThreadId, eventThread.osThreadId",
     "Start Time = start:startTime; Stack Trace = start:stackTrace | new; Thread = eventThread; "
     "Duration = change(startTime) | down", "per run"},
    {"vm-operations", "VM Operations", "ExecuteVMOperation", "operation",
     "VM Operation = operation; Average Duration = avg(duration); "
     "Longest Duration = max(duration); Count = count; Total Duration = sum(duration) | down"},
});
// clang-format on

}  // namespace

std::span<const ViewDefinition> view_definitions() { return kViews; }

}  // namespace jfr::detail::query
