#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

inline void expect_output(void (*program)(), const std::string& expected) {
  for (const char* runtime : {"p1", "p2"}) {
    setenv("TWINRUN_RUNTIME", runtime, 1);
    testing::internal::CaptureStdout();
    program();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), expected) << "on " << runtime;
  }
}
