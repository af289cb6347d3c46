twinrun_library(p2 PUBLIC twinrun_shared PRIVATE Boost::context)
