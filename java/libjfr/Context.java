package libjfr;

/** Tags the CPU and wall-clock samples that libjfr takes of a thread. */
public final class Context {
  // An agent that attaches later binds the native method, and then sets this field.
  private static volatile boolean bound = isBound();

  private Context() {}

  /**
   * Sets the number, such as a span's id, that the current thread's samples have as their userData
   * from now on. It starts as 0, and stays with a virtual thread when that moves to another
   * carrier. Without an agent, this does nothing.
   *
   * @param context the number
   */
  public static void set(long context) {
    if (bound) store(context);
  }

  private static boolean isBound() {
    try {
      store(0);
      return true;
    } catch (UnsatisfiedLinkError noAgent) {
      return false;
    }
  }

  private static native void store(long context);
}
