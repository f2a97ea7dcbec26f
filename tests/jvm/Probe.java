/** The natives of probe.c. Each request returns a JVMTI error code. */
final class Probe {
  static native int request(Object thread, long userData);

  static native int resultAtStart(boolean ofVm);

  /** The calling thread's pthread_t. */
  static native long self();

  static native int requestBySignal(long target, long userData);

  static native int requestSuspended(Thread thread, long target, long userData);

  static native int requestFromNativeThread();

  static native int redefine(Class<?> type, byte[] code);

  static native int retransform(Class<?> type);

  /** Makes so many requests with contexts that are made up. */
  static native int requestWithGarbage(int seed, int count);

  static native int requestWithStaleAddresses(boolean asks);

  /** From now on, each sampled allocation makes a request from its JVMTI callback. */
  static native int requestAtAllocations(long userData);

  private Probe() {}
}
