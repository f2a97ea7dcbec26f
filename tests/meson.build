wanted = get_option('tests')
gtest = dependency('gmock', required: wanted, include_type: 'system')
rapidcheck = cpp.find_library('rapidcheck', has_headers: 'rapidcheck/gtest.h', required: wanted)
if not (gtest.found() and rapidcheck.found())
  subdir_done()
endif

sanitize = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]
test_options = {
  'include_directories': [library_includes, include_directories('.')],
  'cpp_args': [
    '-DJFR_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
    '-DJFR_BUILD_DIR="@0@"'.format(meson.project_build_root()),
    '-DJFR_CXX="@0@"'.format(' '.join(cpp.cmd_array() + sanitize)),
    '-DJFR_CC="@0@"'.format(' '.join(meson.get_compiler('c').cmd_array() + sanitize)),
    sanitize.length() > 0 ? '-DJFR_SANITIZED' : [],
  ],
  'dependencies': [jfr_read_dep, gtest, rapidcheck, json],
  # Compiling the tests takes far longer than running their own code.
  'override_options': ['optimization=0'],
  'build_by_default': false,
}

support = static_library(
  'support',
  'support/checks.cpp',
  'support/crafted.cpp',
  'support/defects.cpp',
  'support/jdks.cpp',
  'support/peers.cpp',
  'support/random_recording.cpp',
  'support/read_back.cpp',
  'support/shell.cpp',
  kwargs: test_options,
)
test_main = static_library('test-main', 'support/main.cpp', kwargs: test_options)
everything = custom_target(
  input: 'write/everything.json',
  output: 'everything.hpp',
  command: [jfrgen, '--namespace', 'all', '@INPUT@', '-o', '@OUTPUT@'],
)

installed = [jfr_read_shared, manuals]
foreach name : ['native_static', 'native_shared', 'jvm_static', 'jvm_shared', 'agent', 'preload',
                'context_jar', 'python']
  installed += get_variable('jfr_' + name, [])
endforeach

suites = {
  'library': [
    'format/format_test.cpp',
    'model/metadata_test.cpp',
    'read/constants_test.cpp',
    'read/reader_test.cpp',
    'read/inputs_test.cpp',
    'scan/filter_test.cpp',
    'scan/projection_test.cpp',
    'scan/stack_table_test.cpp',
    'print/follow_test.cpp',
    'print/print_test.cpp',
    'profile/page_size_test.cpp',
    'profile/profile_test.cpp',
    'profile/time_buckets_test.cpp',
    'profile/weights_test.cpp',
    'query/group_by_test.cpp',
    'import/encode_test.cpp',
    'schema/schema_test.cpp',
    'write/writer_test.cpp',
    everything,
  ],
  'api': [
    'api/last_error_test.cpp',
    'api/linking_test.cpp',
    'base/quantities_test.cpp',
    'base/suggestions_test.cpp',
    'base/whole_file_test.cpp',
  ],
  'check': [
    'check/commands_test.cpp',
    'check/gates_test.cpp',
    'check/limits_test.cpp',
    'check/repair_test.cpp',
    'check/validate_test.cpp',
    'rewrite/reshape_test.cpp',
  ],
  'tools': [
    'query/view_command_test.cpp',
    'tools/data_safety_test.cpp',
    'tools/profile_commands_test.cpp',
    'tools/tools_test.cpp',
  ],
  'install': ['tools/install_test.cpp'],
  'interop': [
    'interop/comparison.cpp',
    'interop/corpus_test.cpp',
    'interop/jdk_test.cpp',
    'interop/pages_test.cpp',
    'interop/profiles_test.cpp',
    'interop/rewrite_test.cpp',
    'interop/seeing_test.cpp',
    'query/jdk_views_test.cpp',
  ],
  'report': ['report/command_test.cpp', 'report/planted_test.cpp', 'report/rules_test.cpp'],
}
if sanitize.length() == 0
  suites += {'python': ['python/python_test.cpp']}
endif
foreach name, sources : suites
  program = executable(name + '-tests', sources, link_with: [test_main, support],
                       kwargs: test_options)
  # The slow suites run first, and the slowest in shards, to keep every core busy.
  shards = {'interop': 4, 'python': 2, 'report': 2}.get(name, 1)
  foreach shard : range(shards)
    test(
      shards == 1 ? name : '@0@ @1@'.format(name, shard + 1), program,
      env: {'GTEST_TOTAL_SHARDS': shards.to_string(), 'GTEST_SHARD_INDEX': shard.to_string()},
      depends: [jfrdump, jfr2json, examples, installed],
      protocol: 'gtest',
      priority: name == 'install' ? 6 : shards,
      suite: name,
      timeout: 1200,
    )
  endforeach
endforeach

subdir('bench')
subdir('compat')
subdir('fuzz')
subdir('jvm')
subdir('parallel')
subdir('runtime')
