twinrun_tests(debugging twinrun_test_support twinrun::testing FOLDER .)
target_compile_options(debugging_tests PRIVATE -g1)
