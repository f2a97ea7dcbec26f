jfr_preload = shared_module(
  'jfr-preload', 'host_threads.cpp', 'preload.cpp',
  include_directories: library_includes,
  dependencies: [guest_needs, jfr_native_dep],
  link_args: [
    guest_link_args,
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,--wrap=pthread_atfork',
  ],
  link_depends: files('exports.map'),
  install: true,
)
