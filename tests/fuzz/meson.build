# tests/fuzz/run builds these by name. libFuzzer comes with Clang.
if cpp.get_id() != 'clang' or sanitize.length() == 0
  subdir_done()
endif
foreach name : run_command(find_program('run'), '--list', check: true).stdout().split()
  executable(
    name + '-fuzzer', name + '_fuzzer.cpp',
    include_directories: test_options['include_directories'],
    dependencies: jfr_read_dep,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
