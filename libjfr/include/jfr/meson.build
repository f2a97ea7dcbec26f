jdk_header = custom_target(
  output: 'jdk.hpp',
  command: [jfrgen, '--builtin', 'header', '-o', '@OUTPUT@'],
  install: true,
  install_dir: get_option('includedir') / 'jfr',
)
install_headers('api.hpp', 'carry.hpp', 'datum.hpp', 'encoding.hpp', 'model.hpp', 'recorder.h',
                'result.hpp', 'stack.hpp', 'version.h', 'writer.hpp', subdir: 'jfr')
