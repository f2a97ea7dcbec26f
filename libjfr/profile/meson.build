profile_sources = files(
  'collapsed.cpp',
  'contents.cpp',
  'flame_graph.cpp',
  'folding.cpp',
  'generated_names.cpp',
  'idle_threads.cpp',
  'joined_sides.cpp',
  'page_data.cpp',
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

# In a page of web/, the line "INCLUDE a.js b.js" stands for those files, and the line "DATA" for
# the data. The scripts become one module, so their lines that start with "import" are left out.
web = meson.project_source_root() / 'web'
pages = {}
foreach page : ['flame', 'report']
  pieces = []
  foreach line : fs.read(web / page + '.html').strip().split('\n')
    if line.startswith('INCLUDE ')
      foreach name : line.substring(8).split()
        kept = []
        foreach each : fs.read(web / name).split('\n')
          kept += each.startswith('import ') ? [] : each
        endforeach
        pieces += '\n'.join(kept)
      endforeach
    else
      pieces += line == 'DATA' ? '' : line + '\n'
    endif
  endforeach
  pages += {page: 'R"page(' + ')page", R"page('.join(pieces) + ')page"'}
endforeach
configure_file(input: 'page_files.hpp.in', output: 'page_files.hpp', configuration: pages)
