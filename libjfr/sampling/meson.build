sampling_sources = files(
  'request.cpp',
  'sampled_thread.cpp',
  'sampler.cpp',
  'sampling_signal.cpp',
  'walk.cpp',
  'walker_thread.cpp',
)
