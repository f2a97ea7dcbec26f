import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Causes each kind of event that has a stack, and dumps one recording twice, to early.jfr and
 * all.jfr. One thread allocates much before the recording starts, and little in it. Java 25.
 */
public class Varied {
  static final List<Object> LEAK = new ArrayList<>();
  static volatile Object garbage;

  @Name("demo.Order")
  static class Order extends Event {
    int id;
  }

  /** A virtual thread is pinned while it initializes a class. */
  static class Slow {
    static { pause(30); }
    static void touch() {}
  }

  static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }

  static void allocate(int kilobytes) {
    for (int i = 0; i < kilobytes; i++) garbage = new byte[1000];
  }
  static void tiny() { allocate(5_000); }
  static void big() { allocate(200_000); }

  static void order(int from, int to) {
    for (int id = from; id < to; id++) {
      Order order = new Order();
      order.begin();
      order.id = id;
      garbage = id % 10 == 0 ? new Error("rare") : new IllegalStateException("usual");
      LEAK.add(new long[10_000]);
      order.commit();
    }
  }

  static void talk() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
         Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
         Socket peer = server.accept()) {
      Thread reader = Thread.ofPlatform().start(() -> {
        try {
          Files.write(Path.of("heard"), peer.getInputStream().readNBytes(300));
        } catch (java.io.IOException failure) {
          throw new IllegalStateException(failure);
        }
      });
      for (int i = 0; i < 3; i++) {
        pause(100);
        client.getOutputStream().write(new byte[100]);
      }
      reader.join();
    }
  }

  static void contend(ExecutorService pool) throws Exception {
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    var task = pool.submit(lock::lock);
    while (!lock.hasQueuedThreads()) pause(1);
    pause(50);
    lock.unlock();
    task.get();
  }

  public static void main(String[] arguments) throws Exception {
    Semaphore ready = new Semaphore(0);
    Semaphore started = new Semaphore(0);
    Thread old = Thread.ofPlatform().start(() -> {
      allocate(2_000_000);
      ready.release();
      started.acquireUninterruptibly();
      tiny();
    });
    ready.acquire();
    try (Recording recording = new Recording();
         ExecutorService pool = Executors.newSingleThreadExecutor()) {
      for (String type : List.of("JavaExceptionThrow", "JavaErrorThrow", "SocketRead", "SocketWrite",
                                 "FileRead", "FileWrite", "VirtualThreadPinned", "ThreadPark"))
        recording.enable("jdk." + type).withStackTrace().withoutThreshold().with("throttle", "off");
      recording.enable("jdk.OldObjectSample").withStackTrace().with("cutoff", "0 ns");
      recording.enable("jdk.NativeMethodSample").withPeriod(Duration.ofMillis(10));
      recording.enable("jdk.ObjectAllocationSample").withStackTrace().with("throttle", "3000/s");
      recording.start();
      pool.submit(() -> order(0, 100)).get();
      started.release();
      old.join();
      big();
      recording.dump(Path.of("early.jfr"));
      order(100, 150);
      talk();
      contend(pool);
      Thread.ofVirtual().start(() -> Slow.touch()).join();
      recording.dump(Path.of("all.jfr"));
    }
  }
}
