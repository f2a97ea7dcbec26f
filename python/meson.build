python = import('python').find_installation('python3', required: get_option('python'))
if python.found() and python.language_version().version_compare('>=3.9')
  subdir('libjfr')
  configure_file(input: 'jfrsql.in', output: 'jfrsql', configuration: {'PYTHON': python.full_path()},
                 install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
  install_man('jfrsql.1')
endif
