// What every C++ header of libjfr starts with: the check for C++20, and <jfr/version.h>.
#pragma once

// A missing file stops the compiler at once, whereas #error would be followed by many more errors.
#if __cplusplus <= 201703L
#include <libjfr needs C++20: compile with -std=c++20, or use the C API in jfr/recorder.h>
#endif

#include <jfr/version.h>
