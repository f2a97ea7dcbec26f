import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;

/**
 * Has all that looks like a problem and is none: idle pools, threads that sleep or wait for seconds,
 * a server that waits for its client's next request, and a heap that fills with garbage. Run from
 * its source, it also has a start-up that loads the compiler.
 */
public class Healthy {
  static volatile Object garbage;

  public static void main(String[] arguments) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(8);
    BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(4);
    CountDownLatch done = new CountDownLatch(1);
    Object signal = new Object();
    byte[][] recent = new byte[2000][];
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket accepted = server.accept()) {
      pool.submit(() -> accepted.getInputStream().readAllBytes());
      pool.submit(() -> queue.take() + queue.take());
      pool.submit(() -> {
        done.await();
        return null;
      });
      pool.submit(() -> {
        synchronized (signal) {
          signal.wait(2000);
        }
        Thread.sleep(2000);
        return null;
      });
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4; i++) pool.submit(() -> garbage = new byte[1000]);
        ForkJoinPool.commonPool().submit(() -> garbage = new byte[1000]).get();
        for (int i = 0; i < 6000; i++) {
          recent[i % recent.length] = new byte[8000];
          if (i % 100 == 0) Thread.sleep(25);
        }
        client.getOutputStream().write(round);
        queue.put(round);
      }
      done.countDown();
    }
    pool.shutdown();
  }
}
