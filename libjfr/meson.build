# Each library is compiled once, as a static PIC archive, and the shared one is linked from that.
static_options = {
  'include_directories': [public_includes, library_includes],
  'cpp_args': cpp.get_supported_arguments('-fvisibility-inlines-hidden'),
  'pic': true,
  'install': true,
}
shared_options = {
  'link_args': cpp.get_supported_link_arguments(
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    # A signal handler must not be the one to make the dynamic linker bind a call.
    '-Wl,-z,now', '-Wl,-Bsymbolic-functions',
    # The JVM unloads an agent whose start fails, and we have left a fork handler.
    '-Wl,-z,nodelete'),
  'link_depends': files('exports.map'),
  'version': meson.project_version(),
  'install': true,
}

# A library is defined in the folder of its top layer.
subdir('write')
subdir('runtime')
subdir('native')
subdir('jvm')
if get_option('tools').allowed()
  subdir('read')
  subdir('render')
  subdir('rewrite')
  subdir('check')
endif
