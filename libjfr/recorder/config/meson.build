configure_file(
  input: 'presets.hpp.in',
  output: 'presets.hpp',
  configuration: {
    'DEFAULT': fs.read('../../../schemas/default.jfc'),
    'PROFILE': fs.read('../../../schemas/profile.jfc'),
  },
)
