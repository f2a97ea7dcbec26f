import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** Has a deep stack of compiled frames deoptimized, again and again. */
public class Deoptimized {
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle VALUE = SITE.dynamicInvoker();
  static volatile long sink;

  static long descend(int depth, int newValue) throws Throwable {
    if (depth > 0) return descend(depth - 1, newValue) + (int) VALUE.invokeExact();
    if (newValue != 0) SITE.setTarget(MethodHandles.constant(int.class, newValue));
    return 0;
  }

  public static void main(String[] args) throws Throwable {
    for (int round = 1; round <= 60; round++) {
      for (int i = 0; i < 200; i++) sink = descend(150, 0);
      sink = descend(150, round);
    }
  }
}
