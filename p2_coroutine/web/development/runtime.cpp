// P2 on the web, under a name of its own in the table of certified runtimes.
#include <twinrun/backend.hpp>
#include <twinrun/p2/runtime.hpp>

TWINRUN_DEFINE_RUNTIME(.run_free = twinrun::p2::run_free, .run_seeded = twinrun::p2::run_seeded,
                       .offers_domains = true);
