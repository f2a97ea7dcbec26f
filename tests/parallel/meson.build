# The tests that read on several threads. They run none of our programs, so that a build for
# ThreadSanitizer need not compile those. Other builds have follow_test.cpp in the library suite.
following = get_option('b_sanitize') == 'thread' ? ['../print/follow_test.cpp'] : []
test(
  'parallel',
  executable('parallel-tests', 'arrow_test.cpp', 'jobs_test.cpp', following,
             link_with: [test_main, support], kwargs: test_options),
  protocol: 'gtest',
  suite: 'parallel',
  timeout: 1200,
)
