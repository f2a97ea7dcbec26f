check_sources = files(
  'comparison.cpp',
  'constant_checks.cpp',
  'event_checks.cpp',
  'findings.cpp',
  'layout_checks.cpp',
  'pieces.cpp',
  'repair.cpp',
  'report.cpp',
  'requirements.cpp',
  'salvage.cpp',
  'validate.cpp',
  'value_checks.cpp',
)

foreach header : ['protozero/pbf_writer.hpp', 'tsl/robin_map.h', 'xxhash.h']
  cpp.has_header(header, required: true)
endforeach
jfr_read_needs = [threads, fmt, dependency('libarchive')]
jfr_read_static = static_library(
  'jfr-read', read_sources, render_sources, rewrite_sources, check_sources, jdk_header,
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
pkgconfig.generate(jfr_read_shared, requires: 'jfr', requires_private: ['fmt', 'libarchive'],
                   description: 'Reads Java Flight Recorder files')
jfr_read_dep = declare_dependency(link_with: jfr_read_static,
                                  dependencies: [jfr_dep, jfr_read_needs])
meson.override_dependency('jfr-read', jfr_read_dep)
foreach name : ['check', 'print', 'profile', 'reader', 'rewrite', 'schema', 'views']
  install_headers('../include/jfr/@0@.hpp'.format(name), subdir: 'jfr')
endforeach
