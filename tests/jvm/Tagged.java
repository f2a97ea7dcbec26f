import java.io.File;
import java.util.concurrent.locks.LockSupport;
import libjfr.Context;

/**
 * Three threads, virtual ones where there are any, work with the contexts 1, 2 and 0. They do so for
 * some rounds, and then for as long as the file "running" exists.
 */
public class Tagged {
  static Thread start(String name, Runnable task) throws Exception {
    Thread thread = new Thread(task);
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      thread = (Thread) Class.forName("java.lang.Thread$Builder")
          .getMethod("unstarted", Runnable.class).invoke(builder, task);
    } catch (NoSuchMethodException tooOld) {
      // It stays a platform thread.
    }
    thread.setName(name);
    thread.start();
    return thread;
  }

  static void work() {
    for (int step = 0; step < 10; step++) {
      long end = System.nanoTime() + 1_000_000;
      while (System.nanoTime() < end) Thread.holdsLock(Tagged.class);
      LockSupport.parkNanos(100_000);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Context.set(99);
    System.out.println("started");
    Thread[] threads = new Thread[3];
    for (int i = 0; i < threads.length; i++) {
      int context = i;
      threads[i] = start("context-" + i, () -> {
        for (int round = 0; round < 20 || new File("running").exists(); round++) {
          if (context != 0) Context.set(context);
          work();
          if (round % 2 == 0) Context.set(0);
        }
      });
    }
    for (Thread thread : threads) thread.join();
  }
}
