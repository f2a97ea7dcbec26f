/* A library for the unwinder's tests, which is built in several ways. */
#include <stdint.h>
#include <string.h>

#ifndef PLUGIN_FRAME_SIZE
#define PLUGIN_FRAME_SIZE 24
#endif

typedef void (*Callback)(void*);

/* Each function works on after its call, so that the call does not become a jump. */
static volatile uint64_t work;

static __attribute__((noinline)) void plugin_inner(Callback callback, void* argument) {
  volatile char room[PLUGIN_FRAME_SIZE];
  room[0] = 1;
  callback(argument);
  work += (uint64_t)room[0];
}

void plugin_call(Callback callback, void* argument) {
  volatile char room[40];
  room[0] = 1;
  plugin_inner(callback, argument);
  work += (uint64_t)room[0];
}

/* With both an array of variable size and a strict alignment, GCC describes it by expressions. */
void plugin_call_realigned(Callback callback, void* argument) {
  volatile char aligned[64] __attribute__((aligned(64)));
  volatile char sized[work % 7 + 1];
  aligned[0] = sized[0] = 1;
  plugin_inner(callback, argument);
  work += (uint64_t)(aligned[0] + sized[0]);
}

/* It has several epilogues, and calls libc through a linker's stub. */
uint64_t plugin_measure(const char* text, int depth) {
  if (text[0] == '\0') return work;
  const uint64_t length = strlen(text);
  if (depth == 0) return length + work;
  const uint64_t first = plugin_measure(text + 1, depth - 1);
  return first * plugin_measure(text + length, depth - 1) + length;
}
