# The C++ library is linked in, since the JVM may have loaded an older one.
jfr_agent = shared_module(
  'jfr-agent', 'agent.cpp', 'event_sources.cpp', 'source_options.cpp',
  include_directories: library_includes,
  dependencies: jfr_jvm_dep,
  link_args: cpp.get_supported_link_arguments(
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic', '-static-libstdc++', '-static-libgcc',
    '-Wl,--undefined=jfr_jvm_request_stack_trace'),
  link_depends: files('exports.map'),
  install: true,
)
