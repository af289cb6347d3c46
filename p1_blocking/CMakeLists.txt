twinrun_library(p1 PRIVATE twinrun_backend)
twinrun_tests(p1 twinrun_test_support)
