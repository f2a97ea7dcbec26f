builtin_text = configure_file(
  input: 'builtin_text.hpp.in',
  output: 'builtin_text.hpp',
  configuration: {
    'BASE_TYPES': fs.read('../../schemas/base-types.json'),
    'PROFILING': fs.read('../../schemas/profiling.json'),
  },
)
jfrgen_sources = files('cpp_names.cpp', 'descriptors.cpp', 'generator.cpp', 'main.cpp')
jfrgen_includes = [public_includes, library_includes, tool_includes]

# Compiled once, for jfrgen and for the libraries and programs that come after it.
fmt = dependency('fmt', include_type: 'system')
json = dependency('nlohmann_json', include_type: 'system')
cli11 = dependency('CLI11', include_type: 'system')
schema_objects = static_library('schema-objects', schema_sources, pic: true,
                                gnu_symbol_visibility: 'inlineshidden',
                                include_directories: jfrgen_includes, dependencies: json)
cli_objects = static_library('cli-objects', cli_sources,
                             include_directories: jfrgen_includes, dependencies: [cli11, fmt])

jfrgen = executable(
  'jfrgen', jfrgen_sources,
  include_directories: jfrgen_includes,
  link_with: [cli_objects, schema_objects, base_objects],
  dependencies: fmt,
  install: true,
)
installed_jfrgen = jfrgen
if meson.is_cross_build()
  jfrgen = executable(
    'jfrgen-native', jfrgen_sources, cli_sources, schema_sources, model_sources, format_sources,
    base_sources,
    include_directories: jfrgen_includes,
    dependencies: [
      dependency('fmt', native: true),
      dependency('nlohmann_json', native: true),
      dependency('CLI11', native: true),
    ],
    override_options: ['cpp_std=c++20'],
    native: true,
  )
endif
meson.override_find_program('jfrgen', jfrgen)
