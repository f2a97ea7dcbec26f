libdw = dependency('libdw', required: get_option('native'), include_type: 'system')
if not libdw.found()
  subdir_done()
endif
jfr_native_static = static_library(
  'jfr-native', 'frame_pointers.cpp', 'native_walker.cpp', 'symbols.cpp', jdk_header,
  dependencies: libdw,
  kwargs: static_options,
)
jfr_native_shared = shared_library(
  'jfr-native',
  objects: jfr_native_static.extract_all_objects(recursive: true),
  link_with: jfr_shared,
  dependencies: libdw,
  kwargs: shared_options,
)
pkgconfig.generate(jfr_native_shared, requires: 'jfr', requires_private: 'libdw',
                   description: 'Stacks of C and C++ code for libjfr')
jfr_native_dep = declare_dependency(link_with: jfr_native_static, dependencies: [jfr_dep, libdw])
meson.override_dependency('jfr-native', jfr_native_dep)
install_headers('../include/jfr/native.h', subdir: 'jfr')
