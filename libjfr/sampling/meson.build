sampling_sources = files(
  'request.cpp',
  'sampler.cpp',
  'walk.cpp',
  'walker_thread.cpp',
)
