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

  public static void main(String[] args) throws Exception {
    if (args[0].equals("garbage")) {
      // Each round has more compiled code on its stack, and leaves the walker thread time.
      for (int round = 0; round < 400; round++) {
        for (int i = 0; i < 20; i++) nest(80, 0, 0);
        if (nest(80, round, 25) != 0) System.exit(4);
        Thread.sleep(1);
      }
    } else {
      if (Probe.requestAtAllocations(60) != 0) System.exit(4);
      for (int i = 0; i < 300_000; i++) {
        allocate();
        idle();
      }
    }
  }
}
