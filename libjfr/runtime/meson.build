runtime_sources = files(
  'attachment.cpp',
  'c_declare.cpp',
  'c_recorder.cpp',
  'constant_resolver.cpp',
  'cpu_timer_linux.cpp',
  'destination.cpp',
  'emit.cpp',
  'emit_values.cpp',
  'event_consumers.cpp',
  'failure.cpp',
  'fast_clock.cpp',
  'flusher.cpp',
  'journal.cpp',
  'live_file.cpp',
  'option_text.cpp',
  'options.cpp',
  'process.cpp',
  'recorder.cpp',
  'recorder_state.cpp',
  'repository.cpp',
  'request.cpp',
  'sampler.cpp',
  'service_thread.cpp',
  'settings.cpp',
  'system_linux.cpp',
  'thread_list.cpp',
  'walk.cpp',
  'walker_thread.cpp',
)
presets = configure_file(
  input: 'presets.hpp.in',
  output: 'presets.hpp',
  configuration: {
    'DEFAULT': fs.read('../../schemas/default.jfc'),
    'PROFILE': fs.read('../../schemas/profile.jfc'),
  },
)

threads = dependency('threads')
# pugixml is linked in, so that an agent needs no more at run time than zstd.
jfr_needs = [threads, dependency('libzstd'), dependency('pugixml', static: true)]
builtin_source = custom_target(
  output: 'builtin_schema.cpp',
  command: [jfrgen, '--builtin', 'source', '-o', '@OUTPUT@'],
)
jfr_static = static_library(
  'jfr', write_sources, runtime_sources, builtin_source, jdk_header,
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
