# Its tests are in ../explore, where scenarios give them many programs for little compiling.
twinrun_library(strategies PUBLIC twinrun::twinrun)
