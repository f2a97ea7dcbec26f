# Whichever JDK compiles it, the jar is for Java 8 and later.
jdk_programs = fs.parent(jdk_include) / 'bin'
javac_of_jdk = find_program(jdk_programs / 'javac', required: false, native: true)
if not javac_of_jdk.found()
  message('The JDK has no javac: libjfr-context.jar is left out')
  subdir_done()
endif
jfr_context_jar = custom_target(
  input: 'libjfr/Context.java',
  output: 'libjfr-context.jar',
  command: [
    'sh', '-c',
    'mkdir -p "$3" && "$0" -source 8 -target 8 -Xlint:all,-options -Werror -d "$3" "$2" && "$1" cf "$4" -C "$3" libjfr',
    javac_of_jdk.full_path(), jdk_programs / 'jar', '@INPUT@', '@PRIVATE_DIR@', '@OUTPUT@',
  ],
  install: true,
  install_dir: get_option('datadir') / 'java',
)
