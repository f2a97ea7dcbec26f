import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Does what a profiler may get in the way of, or miss. The first argument says what. */
public class Host {
  static volatile long sink;

  static void run(String name, Runnable work) throws InterruptedException {
    Thread thread = new Thread(null, work, name, 8 << 20);
    thread.start();
    thread.join();
  }

  /** Runs a thread that computes for so long, and returns what its own CPU clock says at its end. */
  static long cpuNanosOf(String name, long millis) throws InterruptedException {
    long[] nanos = new long[1];
    run(name, () -> {
      Split.burn(millis);
      nanos[0] = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    });
    return nanos[0];
  }

  static void workAtDepth(int depth) {
    if (depth > 0) {
      workAtDepth(depth - 1);
      return;
    }
    for (int i = 0; i < 500; i++) sink = Split.both(sink);
  }

  static void openFilesBesideThreads(int threads, int files) throws IOException {
    Semaphore end = new Semaphore(0);
    for (int i = 0; i < threads; i++) new Thread(end::acquireUninterruptibly).start();
    List<InputStream> open = new ArrayList<>();
    try {
      while (open.size() < files) open.add(new FileInputStream("/dev/null"));
    } finally {
      System.out.println("opened " + open.size());
      end.release(threads);
    }
  }

  static void firstJob() {
    Thread.currentThread().setName("first");
    Split.burn(300);
  }

  static void secondJob() {
    Thread.currentThread().setName("second");
    Split.burn(300);
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "deep":
        run("shallow", () -> workAtDepth(0));
        run("deep", () -> workAtDepth(4500));
        break;
      case "files":
        openFilesBesideThreads(600, 900);
        break;
      case "short":
        double inLong = cpuNanosOf("long", 800);
        double inShort = 0;
        for (int i = 0; i < 200; i++) inShort += cpuNanosOf("short", 4);
        System.out.println(inShort / (inShort + inLong));
        break;
      default:
        run("pool", () -> {
          firstJob();
          secondJob();
        });
    }
  }
}
