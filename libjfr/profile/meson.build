profile_sources = files(
  'collapsed.cpp',
  'contents.cpp',
  'flame_graph.cpp',
  'generated_names.cpp',
  'idle_threads.cpp',
  'pprof.cpp',
  'profile.cpp',
  'profile_names.cpp',
  'profile_text.cpp',
  'run_settings.cpp',
  'sample_pass.cpp',
  'sample_plan.cpp',
  'sample_scan.cpp',
  'sample_sums.cpp',
  'sample_types.cpp',
  'top.cpp',
  'top_change.cpp',
  'top_rows.cpp',
  'top_table.cpp',
)
configure_file(
  input: 'flame_page.hpp.in',
  output: 'flame_page.hpp',
  configuration: {
    'PAGE': fs.read('../../web/flame.html').replace('FLAME_SCRIPT', fs.read('../../web/flame.js')),
  },
)
