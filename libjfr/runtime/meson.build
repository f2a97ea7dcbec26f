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
