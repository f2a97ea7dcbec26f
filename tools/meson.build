cli_reading = static_library('cli-reading', cli_reading_sources,
                             include_directories: [public_includes, library_includes, tool_includes],
                             dependencies: fmt)
tool_options = {
  'include_directories': tool_includes,
  'link_with': [cli_reading, cli_objects],
  'dependencies': jfr_read_dep,
  'install': true,
}
subdir('jfrdump')
subdir('jfr2json')

# Each program describes itself, so a cross build that cannot run them has none of these.
manuals = []
if meson.can_run_host_binaries()
  foreach name, program : {'jfrdump': jfrdump, 'jfr2json': jfr2json, 'jfrgen': installed_jfrgen}
    foreach form, place : {
      'man': [name + '.1', get_option('mandir') / 'man1'],
      'bash': [name + '.bash', get_option('datadir') / 'bash-completion/completions'],
      'zsh': ['_' + name, get_option('datadir') / 'zsh/site-functions'],
      'fish': [name + '.fish', get_option('datadir') / 'fish/vendor_completions.d'],
    }
      manuals += custom_target(output: place[0], command: [program, '--make-' + form],
                               capture: true, install: true, install_dir: place[1])
    endforeach
  endforeach
endif
