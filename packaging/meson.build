# What other projects' builds need to find an installed libjfr, besides the plain pkg-config files.

# Each of these links everything but libc into a program or a shared object, and exports none of it.
self_contained = [
  '${libdir}/libjfr.a', '-L${libdir}', '-l:libzstd.a', '-l:libpugixml.a', '-l:libstdc++.a',
  '-static-libgcc', '-lm', '-lrt', '-ldl', '-pthread',
  '-Wl,--exclude-libs,ALL,-z,now,-z,nodelete',
]
foreach name, is_built : {
  'jfr': has_recorder,
  'jfr-native': has_native,
  'jfr-jvm': jdk_include != '',
}
  if is_built
    pkgconfig.generate(
      name: name + '-static',
      description: name + ' and all that it needs but libc, linked statically',
      libraries: [name == 'jfr' ? [] : '${libdir}/lib@0@.a'.format(name), self_contained],
    )
  endif
endforeach

foreach name : ['jfr-config.cmake', 'jfr-config-version.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'BINDIR': get_option('prefix') / get_option('bindir'),
    },
    install_dir: get_option('libdir') / 'cmake/jfr',
  )
endforeach
