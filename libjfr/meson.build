# Each library is compiled once, as a static PIC archive, and the shared one is linked from that.
static_options = {
  'include_directories': [public_includes, library_includes],
  'cpp_args': cpp.get_supported_arguments('-fvisibility-inlines-hidden'),
  'pic': true,
  'install': true,
}
shared_options = {
  'link_args': cpp.get_supported_link_arguments(
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'),
  'link_depends': 'exports.map',
  'version': meson.project_version(),
  'install': true,
}

subdir('write')
threads = dependency('threads')
jfr_needs = [threads, dependency('libzstd')]
builtin_source = custom_target(
  output: 'builtin_schema.cpp',
  command: [jfrgen, '--builtin', 'source', '-o', '@OUTPUT@'],
)
jfr_static = static_library(
  'jfr', write_sources, builtin_source, jdk_header,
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
pkgconfig.generate(jfr_shared, description: 'Writes Java Flight Recorder files')
jfr_dep = declare_dependency(
  sources: jdk_header,
  include_directories: public_includes,
  link_with: jfr_static,
  dependencies: jfr_needs,
)
meson.override_dependency('jfr', jfr_dep)

if get_option('tools').allowed()
  subdir('read')
  subdir('render')
  subdir('rewrite')
  cpp.has_header('tsl/robin_map.h', required: true)
  jfr_read_needs = [threads, fmt, dependency('libarchive')]
  jfr_read_static = static_library(
    'jfr-read', read_sources, render_sources, rewrite_sources, jdk_header,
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
  pkgconfig.generate(jfr_read_shared, requires: 'jfr',
                     description: 'Reads Java Flight Recorder files')
  jfr_read_dep = declare_dependency(link_with: jfr_read_static,
                                    dependencies: [jfr_dep, jfr_read_needs])
  meson.override_dependency('jfr-read', jfr_read_dep)
endif
