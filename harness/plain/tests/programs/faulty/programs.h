// Many small programs share one executable, because compiling is what takes a test's time.
// `EXECUTABLE NAME` runs a program with its fault, and `EXECUTABLE NAME mended` runs it without.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Program {
  const char* name;
  void (*run)(void);
};

static bool mended;

#define PROGRAM(name) {#name, name}

#define MAIN(...)                                                        \
  int main(int count, char** words) {                                    \
    static const struct Program programs[] = {__VA_ARGS__};              \
    mended = count > 2;                                                  \
    for (size_t at = 0; at < sizeof programs / sizeof *programs; ++at) { \
      if (count == 1)                                                    \
        puts(programs[at].name);                                         \
      else if (strcmp(words[1], programs[at].name) == 0) {               \
        programs[at].run();                                              \
        return 0;                                                        \
      }                                                                  \
    }                                                                    \
    return count > 1;                                                    \
  }
