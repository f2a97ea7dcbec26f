import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Event;
import jdk.jfr.Name;

/**
 * Causes one kind of problem after another, and records the time of each as a test.Planted event. It
 * needs -Xmx256m, -XX:+UseSerialGC and -Xbatch. A busy machine only makes the problems worse.
 */
public class Planted {
  @Name("test.Planted")
  static class Marker extends Event {
    String rule;
  }

  interface Action {
    void run() throws Exception;
  }

  static class Inventory {}

  static class SlowToInitialize {
    static {
      sleep(800);
    }

    static void use() {}
  }

  static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
  static final Inventory INVENTORY = new Inventory();
  static final List<long[]> LEAKED = new ArrayList<>();
  static volatile Object garbage;
  static volatile long sink;

  static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static Thread start(String name, Action action) {
    Thread thread = new Thread(() -> {
      try {
        action.run();
      } catch (Exception e) {
        e.printStackTrace();
        System.exit(1);
      }
    }, name);
    thread.start();
    return thread;
  }

  static void refresh(CountDownLatch locked) throws InterruptedException {
    synchronized (INVENTORY) {
      locked.countDown();
      Thread.sleep(2500);
    }
  }

  static void lookUp() {
    synchronized (INVENTORY) {
      sink++;
    }
  }

  // The last waiter comes so late that it does not stall. HotSpot may wake it first, and then it
  // alone names the holder.
  static void stall() throws Exception {
    CountDownLatch locked = new CountDownLatch(1);
    List<Thread> threads = new ArrayList<>(List.of(start("refresher", () -> refresh(locked))));
    locked.await();
    for (int i = 0; i < 4; i++) threads.add(start("waiter-" + i, Planted::lookUp));
    sleep(1600);
    lookUp();
    for (Thread thread : threads) thread.join();
  }

  static void takeTurns(ReentrantLock lock) {
    for (int turn = 0; turn < 30; turn++) {
      lock.lock();
      sleep(20);
      lock.unlock();
    }
  }

  static void contend() throws Exception {
    ReentrantLock lock = new ReentrantLock(true);
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 6; i++) threads.add(start("contender-" + i, () -> takeTurns(lock)));
    for (Thread thread : threads) thread.join();
  }

  // A port that the system picks would look like a client's.
  static ServerSocket listenOnServerPort() throws IOException {
    for (int port = 20_000; ; port++) {
      try {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
      } catch (BindException taken) {
        if (port == 21_000) throw taken;
      }
    }
  }

  static void askSlowServer() throws Exception {
    try (ServerSocket server = listenOnServerPort();
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket accepted = server.accept()) {
      Thread answering = start("database", () -> {
        sleep(1800);
        accepted.getOutputStream().write(1);
      });
      sink += client.getInputStream().read();
      answering.join();
    }
  }

  static void parseBadly() {
    for (int i = 0; i < 50_000; i++) {
      try {
        sink += Integer.parseInt("many");
      } catch (NumberFormatException expected) {
        sink++;
      }
    }
  }

  static void burn() {
    long end = THREADS.getCurrentThreadCpuTime() + 2_000_000_000L;
    while (THREADS.getCurrentThreadCpuTime() < end) {
      for (int i = 0; i < 2_000_000; i++) sink += i;
    }
  }

  // It spans several windows of the JVM's throttle, since what is allocated after the last sample
  // of a window counts for the next sample, whichever method takes that.
  static void churn() {
    for (int step = 0; step < 100; step++) {
      for (int i = 0; i < 600; i++) garbage = new byte[16_384];
      sleep(15);
    }
  }

  // Makes each full collection take some tens of milliseconds.
  static Object ballast() {
    List<Integer> nodes = new LinkedList<>();
    for (int i = 0; i < 600_000; i++) nodes.add(0);
    return nodes;
  }

  static void collectOften() {
    garbage = ballast();
    long end = System.nanoTime() + 3_500_000_000L;
    for (int done = 0; done < 12 || System.nanoTime() < end; done++) {
      System.gc();
      sleep(10);
    }
  }

  static long collectionMillis() {
    return COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum();
  }

  // A heap that takes a second to collect on any machine would be huge. Instead, the process has
  // itself stopped for a second while it collects, as happens when it is swapped out.
  static void pauseLong() throws Exception {
    long pid = ProcessHandle.current().pid();
    for (long longest = 0; longest < 900; ) {
      String script = "sleep 0.2; kill -STOP " + pid + "; sleep 1; kill -CONT " + pid;
      for (Process stopper = new ProcessBuilder("sh", "-c", script).start(); stopper.isAlive(); ) {
        long before = collectionMillis();
        System.gc();
        longest = Math.max(longest, collectionMillis() - before);
      }
    }
    garbage = null;
  }

  // Under the serial collector, C2 leaves the safepoint polls out of a counted loop.
  static long loopWithoutPolls(int rounds) {
    long sum = sink;
    for (int i = 0; i < rounds; i++) sum = (sum * sum + i) * sum + 1;
    return sum;
  }

  static void delaySafepoint() throws Exception {
    for (int i = 0; i < 20_000; i++) sink = loopWithoutPolls(100);
    Thread looping = start("looper", () -> sink = loopWithoutPolls(700_000_000));
    while (looping.isAlive()) {
      looping.join(100);
      System.gc();
    }
  }

  static void pin() throws Exception {
    Runnable task = () -> SlowToInitialize.use();
    ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
  }

  // JDK 17 reports only the objects from before the last collection in which a sampled object died,
  // so the leak makes garbage too, as real ones do.
  static void leak() {
    for (int step = 0; step < 12; step++) {
      System.gc();
      sleep(200);
      for (int i = 0; i < 64; i++) {
        LEAKED.add(new long[16_384]);
        garbage = new byte[131_072];
      }
    }
  }

  static void plant(String rule, Action action) throws Exception {
    Marker marker = new Marker();
    marker.rule = rule;
    marker.begin();
    action.run();
    marker.commit();
  }

  public static void main(String[] arguments) throws Exception {
    new Marker().commit();
    sleep(3000); // Start-up ends with the first second in which few classes are loaded.
    plant("stall", Planted::stall);
    plant("gc-overhead", Planted::collectOften);
    plant("lock-contention", Planted::contend);
    plant("gc-pause", Planted::pauseLong);
    plant("slow-io", Planted::askSlowServer);
    plant("exception-storm", Planted::parseBadly);
    plant("cpu-hot-spot", Planted::burn);
    plant("allocation-hot-spot", Planted::churn);
    plant("safepoint", Planted::delaySafepoint);
    if (Runtime.version().feature() >= 21) plant("pinned-threads", Planted::pin);
    plant("heap-growth", Planted::leak);
  }
}
