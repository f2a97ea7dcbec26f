/** Has emitter.c emit in each of its ways on the thread "marker", and then a burst on main. */
public class Marks {
  static native int mark(long number, boolean byHand, boolean withStack);

  static void markAt(int depth, long first, int count) {
    if (depth > 1) markAt(depth - 1, first, count);
    for (int i = 0; depth == 1 && i < count; i++) {
      if (mark(first + i, first == 0 && i % 2 == 1, first != 0 || i >= 2) != 0) System.exit(3);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Tagged.start("marker", () -> markAt(3, 0, 4)).join();
    markAt(100, 1000, 2000);
  }
}
