// Makes the library's calls to the system fail. The linker routes them through faults.cpp.
#pragma once

#include <cstdint>

namespace test {

enum class Fault : std::uint8_t {
  write,       ///< It writes half, and then the disk is full.
  system,      ///< Opening, writing, renaming, or making a folder, a thread or a timer.
  allocation,  ///< operator new.
};

/// The call of that kind with that number, from 0, is to fail, on whichever thread.
void inject(Fault kind, int number);
/// Ends that, and says whether the call was reached.
bool was_injected();

/// While this is on, writes to files do not return, as when a file server is down.
void stall_writes(bool stalled);
/// While this is on, flock() needs a descriptor that is open for writing to take an exclusive lock,
/// and one that is open for reading to take a shared lock, as it does on NFS.
void lock_as_on_nfs(bool as_on_nfs);
/// While this is on, the calling thread overwrites the memory that it deletes and then computes for
/// several ticks of the kernel, so that its signal handler meets any pointer that is left dangling.
void linger_in_delete(bool linger);

}  // namespace test
