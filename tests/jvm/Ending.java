/** For so many milliseconds, asks about threads that end just as they are walked. */
public class Ending {
  public static void main(String[] args) throws Exception {
    long end = System.currentTimeMillis() + Long.parseLong(args[0]);
    for (int round = 0; System.currentTimeMillis() < end; round++) {
      long nanos = 20_000 * (round % 16);
      Thread[] threads = new Thread[4];
      for (int i = 0; i < threads.length; i++) {
        threads[i] = Contract.start("brief", () -> {
          for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) Thread.yield();
        });
      }
      for (Thread thread : threads) {
        while (thread.isAlive()) Probe.request(thread, round);
      }
    }
  }
}
