# These need no reader, so they are also what a build without the tools tests. It then borrows the
# tools of the build that JFR_TOOLS_BUILD names.
runtime_gtest = dependency('gmock', required: get_option('tests'), include_type: 'system')
runtime_json = dependency('nlohmann_json', required: get_option('tests'), include_type: 'system')
if not (runtime_gtest.found() and runtime_json.found())
  subdir_done()
endif

runtime_events = custom_target(
  input: 'events.json',
  output: 'runtime_events.hpp',
  command: [jfrgen, '--namespace', 'fixture', '@INPUT@', '-o', '@OUTPUT@'],
)
sources = files(
  '../support/jdks.cpp',
  '../support/main.cpp',
  '../support/peers.cpp',
  '../support/read_back.cpp',
  '../support/shell.cpp',
  'child.cpp',
  'emit_test.cpp',
  'faults.cpp',
  'guard_test.cpp',
  'host_output_test.cpp',
  'host_test.cpp',
  'names_test.cpp',
  'options_test.cpp',
  'output_test.cpp',
  'request_test.cpp',
  'rig.cpp',
  'settings_test.cpp',
  'storm_test.cpp',
  'survival_test.cpp',
  'unwind_test.cpp',
  'values_test.cpp',
)
needs = [jfr_dep, runtime_gtest, runtime_json]
helpers = []
borrows_tools = not get_option('tools').allowed() or get_option('b_sanitize') == 'thread'
programs = borrows_tools ? [] : [jfrdump, jfr2json]
walkers = []
captures = []

# The first and the stripped one share a build id, so one can stand for the other's debug file.
plugins = {
  'plugin': [['-fomit-frame-pointer'], ['-Wl,--build-id=0xab12cd34']],
  'plugin-stripped': [['-fomit-frame-pointer'], ['-Wl,--build-id=0xab12cd34', '-s']],
  'plugin-other-frames': [['-fomit-frame-pointer', '-DPLUGIN_FRAME_SIZE=72'], ['-Wl,--build-id']],
  'plugin-frame-pointers': [['-fno-omit-frame-pointer'], []],
  'plugin-no-tables': [['-fno-omit-frame-pointer', '-fno-asynchronous-unwind-tables',
                        '-fno-unwind-tables'], []],
}
foreach name, flags : plugins
  programs += shared_module(name, 'plugin.c', c_args: ['-O2', '-fno-sanitize=all', flags[0]],
                            link_args: ['-fno-sanitize=all', flags[1]], build_by_default: false)
endforeach
programs += shared_module('second-guard', 'second_guard.cpp', dependencies: jfr_dep,
                          include_directories: library_includes, build_by_default: false,
                          link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'])

if has_native
  sources += files('cpu_time_test.cpp', 'native_test.cpp', 'own_stack_test.cpp')
  needs += jfr_native_dep
  helpers += static_library('no-frame-pointers', 'no_frame_pointers.c', build_by_default: false,
                            c_args: ['-O2', '-fomit-frame-pointer', '-fno-sanitize=all'])
  programs += executable('profile_self', '../../docs/examples/profile_self.c',
                         c_args: ['-O2', '-fomit-frame-pointer'], dependencies: jfr_native_dep,
                         build_by_default: false)
  walkers += jfr_native_static
  captures += 'capture_native_stack'
endif
if jdk_include != ''
  walkers += jfr_jvm_static
  captures += ['capture_java_stack', 'capture_running_thread', 'jvm10is_mounted', 'jfr_jvm_thread',
               'request_in_queue_of']
endif

# One switches stacks, and the other reads the machine code that users get.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  sources += files('queue_model_test.cpp')
  helpers += static_library('interleavings', 'interleavings.cpp', include_directories: '..',
                            build_by_default: false)
  sources += files('signal_safety_test.cpp')
  programs += shared_module('in-handler', 'in_handler.cpp', runtime_events, dependencies: needs,
                            link_whole: [jfr_static, walkers], build_by_default: false)
endif

wrapped = []
large = cpp.get_define('__GLIBC__', prefix: '#include <features.h>') == '' ? '' : '64'
foreach name : ['_ZdlPvm', '_Znwm', 'flock', 'mkdir', 'open' + large, 'pthread_create',
                'pwrite' + large, 'rename', 'timer_create']
  wrapped += '-Wl,--wrap=' + name
endforeach
program = executable(
  'runtime-tests', sources, runtime_events,
  include_directories: [library_includes, include_directories('..')],
  cpp_args: [
    '-DJFR_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
    '-DJFR_BUILD_DIR="@0@"'.format(meson.project_build_root()),
    '-DJFR_WALKER_CAPTURES="@0@"'.format(' '.join(captures)),
    get_option('b_sanitize') == 'none' ? [] : '-DJFR_SANITIZED',
    get_option('b_sanitize') == 'thread' ? '-DJFR_SIGNALS_ARE_HELD_BACK' : [],
  ],
  dependencies: needs,
  link_with: helpers,
  link_args: [wrapped, '-Wl,-z,now'],
  override_options: ['optimization=0'],
  build_by_default: false,
)
# ThreadSanitizer holds a signal back until the next call that it intercepts. The example's loop makes
# no such call, and in other code the interrupted frames are gone by then, so time cannot be told by
# its stack. It also has nothing to find in thousands of starts on one thread.
left_out = (get_option('b_sanitize') == 'thread'
            ? 'Native.TheExample*:*Period.Charges*:*.ForLackOfMemory*' : '')
foreach shard : range(2)
  test(
    'runtime @0@'.format(shard + 1), program,
    args: left_out == '' ? [] : '--gtest_filter=-' + left_out,
    env: {'GTEST_TOTAL_SHARDS': '2', 'GTEST_SHARD_INDEX': shard.to_string()},
    depends: programs,
    protocol: 'gtest',
    priority: 3,
    suite: 'runtime',
    timeout: 1200,
  )
endforeach
