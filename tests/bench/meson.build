bench_events = custom_target(
  input: 'events.json',
  output: 'bench_events.hpp',
  command: [jfrgen, '--namespace', 'measured', '@INPUT@', '-o', '@OUTPUT@'],
)
if jdk_include != ''
  walk_timer = shared_module('walk-timer', 'walk_timer.c', c_args: '-D_GNU_SOURCE',
                             dependencies: jdk_headers, build_by_default: false)
endif
drain_stream = executable('drain-stream', 'drain_stream.c', dependencies: jfr_read_dep,
                          build_by_default: false)
executable(
  'bench',
  bench_events,
  'floors.cpp',
  'main.cpp',
  'process.cpp',
  'race.cpp',
  'reading_jobs.cpp',
  'recording_jobs.cpp',
  'scaling_jobs.cpp',
  'workshop.cpp',
  '../support/jdks.cpp',
  '../support/shell.cpp',
  link_depends: [drain_stream, get_variable('walk_timer', [])],
  # The floors are measured in this program, so it is optimised as the library is.
  kwargs: test_options + {'override_options': [], 'dependencies': jfr_read_dep},
)
