project(
  'libjfr', 'c', 'cpp',
  version: '0.2.0',
  meson_version: '>=0.62',
  default_options: ['c_std=c99', 'cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

cpp = meson.get_compiler('cpp')
fs = import('fs')
pkgconfig = import('pkgconfig')

common_args = ['-D_FILE_OFFSET_BITS=64', '-DJFR_VERSION="@0@"'.format(meson.project_version())]
add_project_arguments(common_args, language: 'cpp', native: false)
if meson.is_cross_build()
  add_languages('cpp', native: true)
endif
add_project_arguments(common_args, language: 'cpp', native: true)
add_project_arguments(
  cpp.get_supported_arguments('-Wconversion', '-Wshadow', '-fno-semantic-interposition'),
  language: 'cpp', native: false,
)

# The recorder, and all that stands on it, needs Linux.
has_recorder = host_machine.system() == 'linux'
has_native = get_option('native').require(has_recorder, error_message: 'it needs Linux').allowed()

public_includes = include_directories('libjfr/include')
library_includes = include_directories('libjfr')
tool_includes = include_directories('tools')

# Each folder lists its sources, and libjfr/meson.build makes the libraries out of them.
subdir('schemas')
foreach folder : ['base', 'os', 'format', 'model', 'schema', 'write', 'recorder', 'sampling', 'unwind',
                  'native', 'jvm', 'read', 'scan', 'print', 'profile', 'query', 'rewrite', 'import',
                  'check', 'report', 'arrow']
  subdir('libjfr' / folder)
endforeach

# jfrgen is built before the libraries, since the writer needs its output. They share these objects.
base_objects = static_library('base-objects', base_sources, format_sources, model_sources, pic: true,
                              gnu_symbol_visibility: 'inlineshidden',
                              include_directories: [public_includes, library_includes])
if get_option('jfrgen') == '' or get_option('tools').allowed()
  subdir('tools/cli')
  subdir('tools/jfrgen')
else
  jfrgen = find_program(get_option('jfrgen'), native: true)
endif
subdir('libjfr/include/jfr')
subdir('libjfr')
subdir('packaging')
if jdk_include != ''
  subdir('java')
  subdir('tools/agent')
endif
if has_native and get_option('b_sanitize') == 'none'
  subdir('tools/preload')
endif
if get_option('tools').allowed()
  subdir('tools')
  subdir('docs/examples')
  # Python cannot load a library that was built for a sanitizer or for another machine.
  if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
    subdir('python')
  endif
  if has_recorder and not meson.is_subproject()
    subdir('tests')
  endif
elif has_recorder and not meson.is_subproject()
  subdir('tests/runtime')
endif
