python_sources = ['__init__.py', '_engines.py', '_jfrsql.py', '_native.py', '_query_names.py',
                  '_results.py', '_sql.py', '_tables.py', '_validate.py', 'py.typed', 'spark.py']
python.install_sources(python_sources, subdir: 'libjfr', pure: false)
# The copies make the build folder's "python" a place to import the package from.
foreach source : python_sources
  configure_file(input: source, output: source, copy: true)
endforeach

# The package has a copy of the library to itself, which it loads with ctypes. So it needs no
# installed libjfr, and one build serves every version of Python.
jfr_python = shared_module(
  '_library',
  'capsule.c',
  name_prefix: '',
  name_suffix: 'so',
  link_language: 'cpp',
  dependencies: jfr_read_dep,
  link_args: ['-Wl,--undefined=jfr_reader_open', '-Wl,--undefined=jfr_version',
              shared_options['link_args']],
  link_depends: exports_map,
  install: true,
  install_dir: python.get_install_dir(pure: false) / 'libjfr',
  install_tag: 'python-runtime',
)
