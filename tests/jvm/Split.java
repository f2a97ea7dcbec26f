import java.lang.management.ManagementFactory;

/** Spends so many milliseconds of CPU time in two methods that get inlined, 75 to 25. */
public class Split {
  static volatile long result;

  static long heavy(long x) {
    for (int i = 0; i < 300; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    return x;
  }

  static long light(long x) {
    for (int i = 0; i < 100; i++) x = (x ^ x >>> 7) * 0x9E3779B97F4A7C15L;
    return x;
  }

  static long both(long x) {
    for (int i = 0; i < 1000; i++) x = light(heavy(x));
    return x;
  }

  static void burn(long millis) {
    long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + millis * 1_000_000;
    while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) result = both(result + 1);
  }

  public static void main(String[] args) {
    burn(Long.parseLong(args[0]));
  }
}
