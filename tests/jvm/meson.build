# A JVM cannot load a library that was built for a sanitizer.
if jdk_include == '' or get_option('b_sanitize') != 'none'
  subdir_done()
endif
probe = shared_module('probe', 'probe.c', c_args: '-D_GNU_SOURCE',
                      dependencies: [jdk_headers, threads], build_by_default: false)
meter = shared_module('heap-meter', 'heap_meter.c', c_args: '-D_GNU_SOURCE',
                      dependencies: jdk_headers, build_by_default: false)
program = executable(
  'jvm-tests', 'agent_test.cpp', 'contract_test.cpp', 'fidelity_test.cpp', 'host_test.cpp',
  'on_jvm.cpp', 'options_test.cpp', 'samples.cpp', 'soak_test.cpp', 'walker_test.cpp',
  link_with: [test_main, support],
  kwargs: test_options,
)
foreach shard : range(2)
  test(
    'jvm @0@'.format(shard + 1), program,
    env: {'GTEST_TOTAL_SHARDS': '2', 'GTEST_SHARD_INDEX': shard.to_string()},
    depends: [jfr_agent, probe, meter, jfrdump, jfr2json],
    protocol: 'gtest',
    priority: 5,
    suite: 'jvm',
    timeout: 0,
  )
endforeach
