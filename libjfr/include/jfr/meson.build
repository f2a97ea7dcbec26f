jdk_header = custom_target(
  output: 'jdk.hpp',
  command: [jfrgen, '--builtin', 'header', '-o', '@OUTPUT@'],
  install: true,
  install_dir: get_option('includedir') / 'jfr',
)
install_headers('datum.hpp', 'encoding.hpp', 'model.hpp', 'result.hpp', 'stack.hpp', 'writer.hpp',
                subdir: 'jfr')
