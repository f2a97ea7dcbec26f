profile_sources = files(
  'collapsed.cpp',
  'flame_graph.cpp',
  'pprof.cpp',
  'profile.cpp',
  'profile_names.cpp',
  'profile_text.cpp',
  'sample_scan.cpp',
  'sample_types.cpp',
  'top.cpp',
)
configure_file(
  input: 'flame_page.hpp.in',
  output: 'flame_page.hpp',
  configuration: {
    'PAGE': fs.read('../../web/flame.html').replace('FLAME_SCRIPT', fs.read('../../web/flame.js')),
  },
)
