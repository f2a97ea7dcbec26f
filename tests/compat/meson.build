# The programs of 0.1.0/ are linked with today's shared libraries. Each C program is compiled twice:
# with that release's headers it stands for a binary that was never rebuilt.
programs = [executable('library', '0.1.0/library.cpp', jdk_header,
                       include_directories: [public_includes, include_directories('../..')],
                       link_with: [jfr_read_shared, jfr_shared],
                       override_options: ['optimization=0'], build_by_default: false)]
present = []
foreach age, headers : {'old': include_directories('0.1.0/include'), 'new': public_includes}
  if has_native
    present += '-DJFR_HAS_NATIVE'
    programs += executable('recorder-' + age, '0.1.0/recorder.c', include_directories: headers,
                           link_with: [jfr_native_shared, jfr_shared], build_by_default: false)
  endif
  # A JVM cannot load a library that was built for a sanitizer.
  if jdk_include != '' and sanitize.length() == 0
    present += '-DJFR_HAS_AGENT'
    programs += shared_module('agent-' + age, '0.1.0/agent.c', include_directories: headers,
                              dependencies: jdk_headers, link_with: [jfr_jvm_shared, jfr_shared],
                              build_by_default: false)
  endif
endforeach

test(
  'compat',
  executable('compat-tests', 'compat_test.cpp', link_with: [test_main, support],
             kwargs: test_options + {'cpp_args': test_options['cpp_args'] + present}),
  depends: [programs, jfrdump, jfr2json, installed_jfrgen],
  protocol: 'gtest',
  suite: 'compat',
  timeout: 600,
)
