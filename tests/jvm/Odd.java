import java.util.function.IntSupplier;

/** Makes requests from unusual places. The argument says which. */
public class Odd {
  static volatile Object kept;

  static int nest(int levels, int seed, int count) {
    return levels == 0 ? Probe.requestWithGarbage(seed, count) : nest(levels - 1, seed, count);
  }

  static void allocate() {
    kept = new long[100];
  }

  static void idle() {
    kept = null;
  }

  static int inner(boolean asks) {
    return Probe.requestWithStaleAddresses(asks);
  }

  static int descend(int levels, boolean asks) {
    return levels == 0 ? inner(asks) : descend(levels - 1, asks);
  }

  /** Its frame is large, and its call is computed, so the call's target says nothing. */
  static long wide(IntSupplier next, long x) {
    long a = x * 3, b = x * 5, c = x * 7, d = x * 9, e = x * 11, f = x * 13, g = x * 15, h = x * 17;
    long i = x * 19, j = x * 21, k = x * 23, l = x * 25, m = x * 27, n = x * 29, o = x * 31;
    return next.getAsInt() + (a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l ^ m ^ n ^ o);
  }

  static volatile long sink;

  /** Its frame is two words larger than that of `beforeChecks`. */
  static long leaveReturnAddress(IntSupplier next, long x) {
    return next.getAsInt() + x;
  }

  /** A class remembers one interface that it has, so asking for two in turn always takes a stub. */
  static int checkTypes(Object object) {
    int found = 0;
    for (int i = 0; i < 1000; i++) {
      if (object instanceof Comparable) found++;
      if (object instanceof CharSequence) found++;
    }
    return found;
  }

  static int beforeChecks() {
    return checkTypes("");
  }

  /** A stale return address lies two words below the true one of `checkTypes`. */
  static void checkAboveStaleAddress(IntSupplier next) {
    leaveReturnAddress(next, 0);
    beforeChecks();
  }

  static void spin() {
    while (true) sink++;
  }

  public static void main(String[] args) throws Exception {
    if (args[0].equals("garbage")) {
      // Each round has more compiled code on its stack, and leaves the walker thread time.
      for (int round = 0; round < 400; round++) {
        for (int i = 0; i < 20; i++) nest(80, 0, 0);
        if (nest(80, round, 25) != 0) System.exit(4);
        Thread.sleep(1);
      }
    } else if (args[0].equals("stale")) {
      IntSupplier[] warmUps = {() -> 0, () -> 1, () -> descend(1, false)};
      for (int i = 0; i < 30_000; i++) wide(warmUps[i % 3], i);
      // The first round resolves the last call.
      for (int round = 0; round < 2; round++) {
        if (wide(() -> descend(20, true), 0) != 0) System.exit(4);
        Thread.sleep(100);
      }
    } else if (args[0].equals("types")) {
      IntSupplier[] suppliers = {() -> 0, () -> 1};
      long end = System.nanoTime() + 700_000_000L;
      for (int round = 0; System.nanoTime() < end; round++) checkAboveStaleAddress(suppliers[round % 2]);
    } else if (args[0].equals("polls")) {
      Thread spinner = new Thread(Odd::spin, "spinner");
      spinner.setDaemon(true);
      spinner.start();
      for (long end = System.nanoTime() + 1_500_000_000L; System.nanoTime() < end; ) spinner.getStackTrace();
    } else {
      if (Probe.requestAtAllocations(60) != 0) System.exit(4);
      for (int i = 0; i < 300_000; i++) {
        allocate();
        idle();
      }
    }
  }
}
