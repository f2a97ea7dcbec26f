# Each library is compiled once, as a static PIC archive, and the shared one is linked from that.
static_options = {
  'include_directories': [public_includes, library_includes],
  # Only the functions marked JFR_API or JFR_INTERNAL_API are exported.
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
  'install': true,
}
exports_map = configure_file(input: 'exports.map.in', output: 'exports.map',
                             configuration: {'VERSION': meson.project_version()})
shared_options = {
  'link_args': cpp.get_supported_link_arguments(
    '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
    # A signal handler must not be the one to make the dynamic linker bind a call.
    '-Wl,-z,now', '-Wl,-Bsymbolic-functions',
    # The JVM unloads an agent whose start fails, and we have left a fork handler.
    '-Wl,-z,nodelete'),
  'link_depends': exports_map,
  'version': meson.project_version(),
  'install': true,
}

# ---- jfr: the writer and the recorder ----

threads = dependency('threads')
jfr_needs = [threads, dependency('libzstd')]
jfr_sources = compression_sources + write_sources + last_error_sources
if has_recorder
  # The timers are in a library of their own before glibc 2.34.
  jfr_needs += [dependency('pugixml', static: true), cpp.find_library('rt', required: false),
                dependency('dl', required: false)]
  jfr_sources += os_sources + recorder_sources + sampling_sources + unwind_sources
  # The agent and the preload library are copied into other people's containers, so they need only
  # libc; a JVM may also have loaded an older C++ library. A static zstd is linked before the
  # shared one, which the linker then drops.
  guest_needs = dependency('libzstd', static: true)
  guest_link_args = cpp.get_supported_link_arguments(
    '-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic', '-static-libstdc++', '-static-libgcc')
  install_headers('include/jfr/recorder.hpp', 'include/jfr/walker.h', subdir: 'jfr')
endif
builtin_source = custom_target(
  output: 'builtin_schema.cpp',
  command: [jfrgen, '--builtin', 'source', '-o', '@OUTPUT@'],
)
jfr_static = static_library(
  'jfr', jfr_sources, builtin_source, jdk_header,
  objects: base_objects.extract_all_objects(recursive: false),
  dependencies: jfr_needs,
  kwargs: static_options,
)
jfr_shared = shared_library(
  'jfr',
  objects: jfr_static.extract_all_objects(recursive: true),
  dependencies: jfr_needs,
  kwargs: shared_options,
)
pkgconfig.generate(jfr_shared, libraries: threads,
                   libraries_private: [jfr_needs, '-lstdc++', '-lm'],
                   description: 'Writes Java Flight Recorder files')
jfr_dep = declare_dependency(
  sources: jdk_header,
  include_directories: public_includes,
  link_with: jfr_static,
  dependencies: jfr_needs,
)
meson.override_dependency('jfr', jfr_dep)

# ---- jfr-native: stacks of native programs ----

if has_native
  jfr_native_static = static_library(
    'jfr-native', native_sources, jdk_header,
    kwargs: static_options,
  )
  jfr_native_shared = shared_library(
    'jfr-native',
    objects: jfr_native_static.extract_all_objects(recursive: true),
    link_with: jfr_shared,
    kwargs: shared_options,
  )
  pkgconfig.generate(jfr_native_shared, requires: 'jfr',
                     description: 'Stacks of C and C++ code for libjfr')
  jfr_native_dep = declare_dependency(link_with: jfr_native_static, dependencies: jfr_dep)
  meson.override_dependency('jfr-native', jfr_native_dep)
  install_headers('include/jfr/native.h', subdir: 'jfr')
endif

# ---- jfr-jvm: stacks of HotSpot ----

# Any JDK's headers will do: what it builds runs on 8 and later.
jdk_homes = has_recorder ? [get_option('jdk')] : []
if has_recorder and get_option('jdk') == '' and not meson.is_cross_build()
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
  assert(get_option('jdk') in ['', 'none'],
         'The jdk option needs Linux, and a folder with include/jvmti.h')
  message('No JDK: jfr-jvm and the agent are left out')
else
  jdk_headers = declare_dependency(compile_args: [
    '-isystem' + jdk_include, '-isystem' + jdk_include / host_machine.system()])
  jfr_jvm_needs = [threads, dependency('dl', required: false)]
  jfr_jvm_static = static_library(
    'jfr-jvm', jvm_sources, jdk_header,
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
  install_headers('include/jfr/jvm.h', subdir: 'jfr')
endif

# ---- jfr-read: everything that reads recordings ----

if get_option('tools').allowed()
  foreach header : ['protozero/pbf_writer.hpp', 'tsl/robin_map.h', 'xxhash.h']
    cpp.has_header(header, required: true)
  endforeach
  jfr_read_needs = [threads, fmt, dependency('libarchive'), dependency('zlib')]
  jfr_read_static = static_library(
    'jfr-read', read_sources, scan_sources, print_sources, profile_sources, mending_sources,
    query_sources, rewrite_sources, import_sources, check_sources, report_sources, arrow_sources,
    jdk_header,
    objects: schema_objects.extract_all_objects(recursive: false),
    dependencies: [jfr_read_needs, json],
    kwargs: static_options,
  )
  jfr_read_shared = shared_library(
    'jfr-read',
    objects: jfr_read_static.extract_all_objects(recursive: true),
    link_with: jfr_shared,
    dependencies: jfr_read_needs,
    kwargs: shared_options,
  )
  pkgconfig.generate(jfr_read_shared, requires: 'jfr', requires_private: ['fmt', 'libarchive', 'zlib'],
                     description: 'Reads Java Flight Recorder files')
  jfr_read_dep = declare_dependency(link_with: jfr_read_static,
                                    dependencies: [jfr_dep, jfr_read_needs])
  meson.override_dependency('jfr-read', jfr_read_dep)
  foreach name : ['check', 'print', 'profile', 'reader', 'report', 'rewrite', 'schema', 'view',
                  'views']
    install_headers('include/jfr/@0@.hpp'.format(name), subdir: 'jfr')
  endforeach
  install_headers('include/jfr/arrow.h', subdir: 'jfr')
endif
