base_sources = files(
  'buffer.cpp',
  'quantities.cpp',
  'version.cpp',
  'whole_file.cpp',
)
# Kept apart, so that jfrgen does not need zstd.
compression_sources = files('zstd_frame.cpp')
