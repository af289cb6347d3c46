add_executable(primes primes.cpp)
target_link_libraries(primes PRIVATE twinrun::twinrun)
configure_file(index.html . COPYONLY)
