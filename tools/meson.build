cli_reading = static_library('cli-reading', cli_reading_sources,
                             include_directories: [public_includes, tool_includes], dependencies: fmt)
tool_options = {
  'include_directories': tool_includes,
  'link_with': [cli_reading, cli_objects],
  'dependencies': jfr_read_dep,
  'install': true,
}
subdir('jfrdump')
subdir('jfr2json')
