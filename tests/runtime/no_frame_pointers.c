/* Code that uses the frame pointer's register for numbers. */
#include <stdint.h>

uint64_t churn_registers(uint64_t seed, int depth) {
  uint64_t a = seed, b = seed * 3, c = seed * 5, d = seed * 7, e = (uintptr_t)&seed,
           f = seed * 11; /* NOLINT */
  for (int i = 0; i < 20; ++i) {
    if (depth > 0) a += churn_registers(b ^ e, depth - 1);
    b ^= a + c, c += b >> 3, d ^= c + f, e += d & 56, f += e ^ a;
  }
  return a + b + c + d + e + f;
}
