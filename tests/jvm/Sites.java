import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** Allocates at two sites and prints the bytes of each, and then waits for two monitors. */
public class Sites {
  static volatile Object sink;

  static class Till {}

  static long allocated() {
    return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
        .getThreadAllocatedBytes(Thread.currentThread().getId());
  }

  static void small() {
    for (int i = 0; i < 6_000_000; i++) sink = new long[30];
  }

  static void large() {
    for (int i = 0; i < 2000; i++) sink = new byte[300_000];
  }

  static void queueAt(Object lock) {
    synchronized (lock) {
      sink = lock;
    }
  }

  static void holdUp(Object lock, int millis) throws Exception {
    Thread waiter;
    synchronized (lock) {
      CountDownLatch started = new CountDownLatch(1);
      waiter = Tagged.start("waiter", () -> {
        started.countDown();
        queueAt(lock);
      });
      started.await();
      while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
      Thread.sleep(millis);
    }
    waiter.join();
  }

  public static void main(String[] arguments) throws Exception {
    long start = allocated();
    small();
    long middle = allocated();
    large();
    System.out.println("[" + (middle - start) + "," + (allocated() - middle) + "]");
    holdUp(new Object(), 0);
    holdUp(new Till(), 700);
  }
}
