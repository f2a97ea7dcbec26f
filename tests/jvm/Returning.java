/** Spends its time entering and leaving one method, into which another is inlined. */
public class Returning {
  static final int DEPTH = 40;
  static volatile long sink;

  static long bottom() {
    return sink * 31 + sink;
  }

  static long descend(int depth) {
    return 1 + (depth > 1 ? descend(depth - 1) : bottom());
  }

  public static void main(String[] args) {
    for (int i = 0; i < 2_000_000; i++) sink = descend(DEPTH);
  }
}
