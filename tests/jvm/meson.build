# A JVM cannot load a library that was built for a sanitizer.
if jdk_include == '' or get_option('b_sanitize') != 'none'
  subdir_done()
endif
probe = shared_module('probe', 'probe.c', c_args: '-D_GNU_SOURCE',
                      dependencies: [jdk_headers, threads], build_by_default: false)
meter = shared_module('heap-meter', 'heap_meter.c', c_args: '-D_GNU_SOURCE',
                      dependencies: jdk_headers, build_by_default: false)
# These two share the libraries.
linked_agents = []
foreach name, source : {'emitter': 'emitter.c', 'span-agent': '../../docs/examples/span_agent.c'}
  linked_agents += shared_module(name, source, link_with: [jfr_jvm_shared, jfr_shared],
                                 include_directories: public_includes, dependencies: jdk_headers,
                                 build_by_default: false)
endforeach
program = executable(
  'jvm-tests', 'agent_test.cpp', 'contract_test.cpp', 'fidelity_test.cpp', 'host_test.cpp',
  'linking_test.cpp', 'on_jvm.cpp', 'options_test.cpp', 'record_test.cpp', 'samples.cpp',
  'soak_test.cpp', 'walker_test.cpp',
  link_with: [test_main, support],
  kwargs: test_options,
)
# These tests count samples and losses, which a JVM that is starved of CPU time would not give them.
# So no other suite runs beside them.
test(
  'jvm', program,
  depends: [jfr_agent, jfr_context_jar, get_variable('jfr_preload', []), probe, meter, linked_agents,
            jfrdump, jfr2json],
  protocol: 'gtest',
  is_parallel: false,
  priority: 10,
  suite: 'jvm',
  timeout: 0,
)
