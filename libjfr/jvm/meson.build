# Any JDK's headers will do: what it builds runs on 8 and later.
jdk_homes = [get_option('jdk')]
if get_option('jdk') == '' and not meson.is_cross_build()
  javac = find_program('javac', required: false, native: true)
  jdk_homes = run_command(
    'sh', '-c', 'echo "$JAVA_HOME"; readlink -f "$0" | sed s,/bin/javac$,,',
    javac.found() ? javac.full_path() : '', check: false,
  ).stdout().split('\n')
endif
jdk_include = ''
foreach home : jdk_homes
  if jdk_include == '' and home not in ['', 'none'] and fs.exists(home / 'include/jvmti.h')
    jdk_include = home / 'include'
  endif
endforeach
if jdk_include == ''
  assert(get_option('jdk') in ['', 'none'], 'The jdk option names no folder with include/jvmti.h')
  message('No JDK: jfr-jvm and the agent are left out')
  subdir_done()
endif

jdk_headers = declare_dependency(compile_args: [
  '-isystem' + jdk_include, '-isystem' + jdk_include / host_machine.system()])
jfr_jvm_needs = [threads, dependency('dl', required: false)]
jfr_jvm_static = static_library(
  'jfr-jvm',
  'c_jvm.cpp',
  'capture.cpp',
  'extension.cpp',
  'hidden_methods.cpp',
  'hotspot.cpp',
  'java_threads.cpp',
  'jvm_events.cpp',
  'jvm_handles.cpp',
  'jvm_options.cpp',
  'method_cache.cpp',
  'session.cpp',
  'stack_namer.cpp',
  'timetable.cpp',
  'virtual_threads.cpp',
  jdk_header,
  dependencies: [jdk_headers, jfr_jvm_needs],
  kwargs: static_options,
)
jfr_jvm_shared = shared_library(
  'jfr-jvm',
  objects: jfr_jvm_static.extract_all_objects(recursive: true),
  link_with: jfr_shared,
  dependencies: jfr_jvm_needs,
  kwargs: shared_options,
)
pkgconfig.generate(jfr_jvm_shared, requires: 'jfr', libraries_private: jfr_jvm_needs,
                   description: 'Stack-trace requests on HotSpot, for JVMTI agents')
jfr_jvm_dep = declare_dependency(link_with: jfr_jvm_static,
                                 dependencies: [jfr_dep, jdk_headers, jfr_jvm_needs])
meson.override_dependency('jfr-jvm', jfr_jvm_dep)
install_headers('../include/jfr/jvm.h', subdir: 'jfr')
