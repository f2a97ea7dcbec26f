import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;

/**
 * For so many seconds: threads come and go, classes are unloaded, running code is deoptimized,
 * redefined and retransformed, and 10,000 virtual threads park and yield where the JVM has them.
 * Ten times it lets the agent catch up, and prints the kilobytes that the agent's heap has then,
 * the most that it had before, and the size of the whole process. It exits with everything still
 * running.
 */
public class Soak {
  static final AtomicLong sink = new AtomicLong();
  static volatile Thread someVirtual;
  static volatile boolean resting;

  public static class Payload implements LongUnaryOperator {
    @Override
    public long applyAsLong(long x) {
      for (int i = 0; i < 2000; i++) x = step(x);
      return x;
    }

    static long step(long x) {
      return (x & 63) == 0 ? Long.toString(x).hashCode() + 1 : x * 31 + 7;
    }
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle CURRENT = SITE.dynamicInvoker();

  /** Its frames are compiled, and on a stack, when the call site or the class changes. */
  public static class Climber {
    static long up(int levels) throws Throwable {
      if (levels > 0) return across(levels - 1) + (int) CURRENT.invokeExact();
      long sum = 0;
      for (int i = 0; i < 50_000; i++) sum += i ^ sum;
      LockSupport.parkNanos(1);
      return sum;
    }

    static long across(int levels) throws Throwable {
      return up(levels) + (int) CURRENT.invokeExact();
    }
  }

  static byte[] codeOf(String name) throws Exception {
    return Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), "Soak$" + name + ".class"));
  }

  static class Loader extends ClassLoader {
    LongUnaryOperator make(byte[] code) throws Exception {
      return (LongUnaryOperator) defineClass(null, code, 0, code.length).getConstructor().newInstance();
    }
  }

  /** From heap_meter.c. */
  static native long agentHeap();

  interface Step {
    void run() throws Throwable;
  }

  static void repeat(String name, long pauseMillis, Step step) {
    Contract.start(name, () -> {
      try {
        while (true) {
          step.run();
          if (pauseMillis > 0) Thread.sleep(pauseMillis);
          while (resting) Thread.sleep(10);
        }
      } catch (Throwable failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(3);
      }
    });
  }

  static void work(LongUnaryOperator payload, int rounds) {
    for (int i = 0; i < rounds; i++) sink.set(payload.applyAsLong(sink.get() + i));
  }

  static void wander(int depth, int seed) {
    if (depth > 0) {
      wander(depth - 1, seed);
      return;
    }
    someVirtual = Thread.currentThread();
    LockSupport.parkNanos(1_000_000_000L + seed * 300_000L);
    Thread.yield();
    if (seed % 50 == 0 && !resting) Probe.request(null, seed);
  }

  static void startVirtualThreads() throws Exception {
    ExecutorService pool;
    try {
      pool = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (NoSuchMethodException tooOld) {
      return;
    }
    for (int i = 0; i < 10_000; i++) renew(pool, i);
    repeat("asker", 20, () -> Probe.request(someVirtual, -1));
  }

  static void renew(ExecutorService pool, int seed) {
    pool.execute(() -> {
      for (int i = 0; i < 3; i++) wander(seed % 20, seed);
      renew(pool, seed);
    });
  }

  /** The sizes that the agent's heap has within that time, in kilobytes. */
  static LongSummaryStatistics watchHeap(long millis) throws InterruptedException {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    long end = System.nanoTime() + millis * 1_000_000;
    do {
      Thread.sleep(10);
      sizes.accept(agentHeap() / 1024);
    } while (System.nanoTime() < end);
    return sizes;
  }

  public static void main(String[] args) throws Exception {
    byte[] code = codeOf("Payload");
    byte[] climberCode = codeOf("Climber");
    System.load(System.getenv("LD_PRELOAD"));
    agentHeap();
    Payload shared = new Payload();
    repeat("churn", 10, () -> {
      List<Thread> threads = new ArrayList<>();
      for (int i = 0; i < 3; i++) threads.add(Contract.start("brief", () -> work(shared, 100)));
      for (Thread thread : threads) Probe.request(thread, -2);
      for (Thread thread : threads) thread.join();
    });
    repeat("unload", 50, () -> work(new Loader().make(code), 30));
    repeat("collect", 1500, System::gc);
    for (int i = 0; i < 3; i++) repeat("climb", 0, () -> sink.set(Climber.up(10)));
    repeat("deoptimize", 5, () -> SITE.setTarget(MethodHandles.constant(int.class, (int) sink.get())));
    repeat("redefine", 100, () -> {
      if (Probe.redefine(Payload.class, code) != 0 || Probe.redefine(Climber.class, climberCode) != 0)
        throw new IllegalStateException("not redefined");
      Thread.sleep(100);
      if (Probe.retransform(Climber.class) != 0) throw new IllegalStateException("not retransformed");
    });
    startVirtualThreads();
    long millis = Long.parseLong(args[0]) * 100;
    for (int i = 0; i < 10; i++) {
      long most = watchHeap(millis).getMax();
      resting = true;
      long kept = watchHeap(millis / 30).getMin();
      resting = false;
      String resident = Attached.read("/proc/self/status").replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1");
      System.out.println(kept + " " + most + " " + resident);
    }
    System.exit(0);
  }
}
