twinrun_library(p1 PUBLIC twinrun_shared)
