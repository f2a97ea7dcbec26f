/* Preloaded into a JVM, it counts the heap that the agent holds, apart from the JVM's own. The
 * agent has its own operator new, so its calls are known by where they return to. */
#include <jni.h>
#include <link.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */

void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* memory);

static uintptr_t agent_start;
static uintptr_t agent_size;
static int64_t agent_bytes;

/* The agent's blocks are a word longer, for a mark. */
static size_t extra_for(void* caller) {
  return (uintptr_t)caller - agent_start < agent_size ? sizeof(uintptr_t) : 0;
}

static uintptr_t* mark_of(void* memory) {
  return (uintptr_t*)((char*)memory + malloc_usable_size(memory)) - 1;
}

static void* count(void* memory, size_t extra) {
  if (memory == NULL || extra == 0) return memory;
  *mark_of(memory) = ~(uintptr_t)memory;
  __atomic_add_fetch(&agent_bytes, (int64_t)malloc_usable_size(memory), __ATOMIC_RELAXED);
  return memory;
}

void* malloc(size_t size) {
  const size_t extra = extra_for(__builtin_return_address(0));
  return count(__libc_malloc(size + extra), extra);
}

void* aligned_alloc(size_t alignment, size_t size) {
  const size_t extra = extra_for(__builtin_return_address(0));
  return count(__libc_memalign(alignment, size + extra), extra);
}

void free(void* memory) {
  if (memory != NULL && *mark_of(memory) == ~(uintptr_t)memory) {
    *mark_of(memory) = 0;
    __atomic_sub_fetch(&agent_bytes, (int64_t)malloc_usable_size(memory), __ATOMIC_RELAXED);
  }
  __libc_free(memory);
}

static int find_agent(struct dl_phdr_info* library, size_t size, void* unused) {
  (void)size, (void)unused;
  for (int i = 0; strstr(library->dlpi_name, "libjfr-agent") != NULL && i < library->dlpi_phnum;
       ++i) {
    const ElfW(Phdr)* const segment = &library->dlpi_phdr[i];
    if ((segment->p_flags & PF_X) == 0) continue;
    agent_start = library->dlpi_addr + segment->p_vaddr;
    agent_size = segment->p_memsz;
  }
  return 0;
}

/* What it has taken since the first call, and still holds. */
JNIEXPORT jlong JNICALL Java_Soak_agentHeap(JNIEnv* jni, jclass type) {
  (void)jni, (void)type;
  if (agent_size == 0) dl_iterate_phdr(find_agent, NULL);
  return __atomic_load_n(&agent_bytes, __ATOMIC_RELAXED);
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
