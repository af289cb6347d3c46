# How code is compiled and linked so that twinrun sees it. Both `twinrun c++` and twinrun_instrument read these.

# The compiler's ThreadSanitizer pass calls a hook at each access. The flag goes to the compiler proper, so that the
# driver does not link the real library too.
set(twinrun_instrument_GNU -Wp,-fsanitize=thread -Wno-tsan)
set(twinrun_instrument_Clang -fsanitize=thread -fno-sanitize-link-runtime)
# clang would leave out the hook of a read that a write follows, and then no thread could come between the halves of n++.
list(APPEND twinrun_instrument_Clang --start-no-unused-arguments -mllvm=-tsan-instrument-read-before-write
     --end-no-unused-arguments)

# An inlined or fortified memcpy has no hook, and code that is generated at link time has none at all.
set(twinrun_instrument_any -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset
    -fno-builtin-memcmp -fno-builtin-strcmp -fno-builtin-strncmp -fno-builtin-strcpy -fno-builtin-strncpy
    -fno-builtin-strcat -fno-builtin-sprintf -fno-builtin-snprintf -U_FORTIFY_SOURCE -fno-lto
    -DTWINRUN_INSTRUMENTED)

# A function that is bound at its first call would be bound again in each execution.
set(twinrun_instrument_link -Wl,-z,now)
