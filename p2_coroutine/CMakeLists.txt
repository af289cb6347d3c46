twinrun_library(p2 PRIVATE twinrun_backend)
twinrun_tests(p2 twinrun_test_support)
