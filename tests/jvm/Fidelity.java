import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Runs workloads whose true stacks are known, one after the other, each in threads of its name.
 * From the root, such a stack is: work, DEPTH times descend, repeat, and the workload's step.
 *
 * <p>The arguments are the CPU milliseconds of each, the options with which to attach the agent or
 * "-", and the workloads. It prints when they began and ended, and the process's CPU time meanwhile.
 */
public class Fidelity {
  /** More frames than the JVM brings back at once after a virtual thread has yielded. */
  static final int DEPTH = 80;

  static volatile boolean running;
  static volatile long sink;

  interface Shape { int turn(int x); }
  static final class Up implements Shape { public int turn(int x) { return x + 3; } }
  static final class Down implements Shape { public int turn(int x) { return x - 1; } }
  static final class Flip implements Shape { public int turn(int x) { return ~x; } }
  static final Shape[] SHAPES = {new Up(), new Down(), new Flip()};

  static final byte[] INPUT = new byte[50_000];
  static final byte[] OUTPUT = new byte[100_000];
  static final Object[] KEPT = new Object[200_000];
  static final CRC32 CHECKSUM = new CRC32();
  static final Deflater DEFLATER = new Deflater();
  static Method reflected;
  static MethodHandle handle;

  public static long scramble(long x) {
    x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
    x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
    return (x ^ x >>> 31) * 0x9E3779B97F4A7C15L + 1;
  }

  static long stepInlined(long x) {
    for (int i = 0; i < 3000; i++) x = scramble(x);
    return x;
  }

  static long stepMegamorphic(long x) {
    for (int i = 0; i < 3000; i++) x = SHAPES[i % 3].turn((int) x);
    return x;
  }

  static long stepCopy(long x) {
    System.arraycopy(INPUT, 0, OUTPUT, 8, INPUT.length);
    return x + OUTPUT[9];
  }

  static long stepIntrinsics(long x) {
    CHECKSUM.update(INPUT, 0, INPUT.length);
    for (int i = 0; i < 50; i++) x += (long) (9 * Math.cos(x % 999 + i));
    return x;
  }

  static int fall(int levels) {
    if (levels == 0) throw new ArithmeticException();
    return fall(levels - 1) + 1;
  }

  static long stepExceptions(long x) {
    try {
      return fall(6);
    } catch (ArithmeticException expected) {
      return x + 1;
    }
  }

  static long stepLibrary(long x) {
    DEFLATER.reset();
    DEFLATER.setInput(INPUT, 0, 5000);
    DEFLATER.finish();
    return x + DEFLATER.deflate(OUTPUT);
  }

  static long stepAllocation(long x) {
    for (int i = 0; i < 500; i++) KEPT[(int) (((x = x * 6364136223846793005L + 1) >>> 33) % KEPT.length)] = new int[i & 31];
    return x;
  }

  static long stepHandles(long x) throws Throwable {
    for (int i = 0; i < 100; i++) x = (Long) reflected.invoke(null, (long) handle.invokeExact(x));
    return x;
  }

  static long stepVirtual(long x) {
    Thread.yield();
    for (int i = 0; i < 6000; i++) x = scramble(x);
    return x;
  }

  static long repeat(int kind, long x) throws Throwable {
    for (int i = 0; i < 40; i++) {
      if (kind == 0) x = stepInlined(x);
      else if (kind == 1) x = stepMegamorphic(x);
      else if (kind == 2) x = stepCopy(x);
      else if (kind == 3) x = stepIntrinsics(x);
      else if (kind == 4) x = stepExceptions(x);
      else if (kind == 5) x = stepLibrary(x);
      else if (kind == 6) x = stepAllocation(x);
      else if (kind == 7) x = stepHandles(x);
      else x = stepVirtual(x);
    }
    return x;
  }

  static final List<String> KINDS = Arrays.asList(
      "Inlined", "Megamorphic", "Copy", "Intrinsics", "Exceptions", "Library", "Allocation", "Handles", "Virtual");

  static long descend(int levels, int kind, long x) throws Throwable {
    return (levels == 1 ? repeat(kind, x) : descend(levels - 1, kind, x)) ^ levels;
  }

  static void work(int kind) {
    try {
      while (running) sink = descend(DEPTH, kind, sink);
    } catch (Throwable failure) {
      Runtime.getRuntime().halt(3);
    }
  }

  static long processMillis() {
    String[] status = Attached.read("/proc/self/stat").replaceAll("(?s).*\\) ", "").split(" ");
    return 10 * (Long.parseLong(status[11]) + Long.parseLong(status[12]));
  }

  static Thread unstarted(String name) throws Exception {
    int kind = KINDS.indexOf(name);
    Runnable task = () -> work(kind);
    if (!name.equals("Virtual")) return new Thread(task, name);
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    Thread thread = (Thread) Class.forName("java.lang.Thread$Builder").getMethod("unstarted", Runnable.class).invoke(builder, task);
    thread.setName(name);
    return thread;
  }

  static void run(String name, long millis) throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < (name.equals("Virtual") ? 6 : 1); i++) threads.add(unstarted(name));
    running = true;
    long end = processMillis() + millis;
    for (Thread thread : threads) thread.start();
    while (processMillis() < end) Thread.sleep(25);
    running = false;
    for (Thread thread : threads) thread.join();
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < INPUT.length; i++) INPUT[i] = (byte) (scramble(i) >>> 61);
    reflected = Fidelity.class.getMethod("scramble", long.class);
    handle = MethodHandles.lookup().unreflect(reflected);
    List<String> names = Arrays.asList(args).subList(2, args.length);
    if (!args[1].equals("-")) {
      for (String name : names) run(name, 100); // so that the agent finds compiled code
      if (!Control.run(args[1]).endsWith(" 0")) System.exit(4);
    }
    long before = processMillis();
    long from = System.currentTimeMillis();
    for (String name : names) run(name, Long.parseLong(args[0]));
    System.out.println(from + " " + System.currentTimeMillis() + " " + (processMillis() - before));
  }
}
