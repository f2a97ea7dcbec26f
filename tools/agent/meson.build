jfr_agent = shared_module(
  'jfr-agent', 'agent.cpp', 'event_sources.cpp', 'source_options.cpp',
  include_directories: library_includes,
  dependencies: [guest_needs, jfr_jvm_dep],
  link_args: [
    guest_link_args,
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,--undefined=jfr_jvm_request_stack_trace',
  ],
  link_depends: files('exports.map'),
  install: true,
)
