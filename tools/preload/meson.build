# Like the agent, it brings its own C++ library.
jfr_preload = shared_module(
  'jfr-preload', 'host_threads.cpp', 'preload.cpp',
  include_directories: library_includes,
  dependencies: [jfr_native_dep, dependency('dl', required: false)],
  link_args: [
    '-Wl,--wrap=pthread_atfork',
    cpp.get_supported_link_arguments(
      '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
      '-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic', '-static-libstdc++', '-static-libgcc'),
  ],
  link_depends: files('exports.map'),
  install: true,
)
