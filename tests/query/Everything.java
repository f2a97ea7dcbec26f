import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Does a little of everything that a view shows, on JDK 8 and later. It is its own Java agent. */
public class Everything {
  static Instrumentation instrumentation;
  static final List<Object> leaked = new ArrayList<>();
  static volatile Object sink;

  static class Finalized {
    @Override
    protected void finalize() {
      sink = null;
    }
  }

  static class Turnstile {}

  interface Task {
    void run() throws Exception;
  }

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  static Thread start(String name, Task task) {
    Thread thread = new Thread(() -> attempt(task), name);
    thread.start();
    return thread;
  }

  static void attempt(Task task) {
    try {
      task.run();
    } catch (Exception | LinkageError expected) {
      sink = expected;
    }
  }

  static void hold(Object lock, int millis) throws Exception {
    synchronized (lock) {
      Thread.sleep(millis);
      lock.wait(1);
    }
  }

  static void contend() throws Exception {
    Object[] locks = {new Object(), new Turnstile()};
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Object lock = locks[i % 2];
      threads.add(start("contender-" + i % 3, () -> {
        for (int round = 1; round < 8; round++) hold(lock, 2 * round);
        LockSupport.parkNanos(lock, 3_000_000);
      }));
    }
    for (Thread thread : threads) thread.join();
  }

  static void useFilesAndSockets() throws Exception {
    byte[] bytes = new byte[3000];
    for (int i = 1; i < 6; i++) {
      File file = new File("data-" + i % 2);
      try (FileOutputStream out = new FileOutputStream(file)) {
        out.write(bytes, 0, 500 * i);
        out.getFD().sync();
      }
      try (FileInputStream in = new FileInputStream(file)) {
        while (in.read(bytes, 0, 700) > 0) sink = bytes;
      }
    }
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback);
        Socket client = new Socket(loopback, server.getLocalPort());
        Socket accepted = server.accept()) {
      Thread writer = start("writer", () -> {
        for (int i = 1; i < 6; i++) {
          Thread.sleep(15);
          client.getOutputStream().write(bytes, 0, 100 * i);
        }
        client.shutdownOutput();
      });
      while (accepted.getInputStream().read(bytes) > 0) sink = bytes;
      writer.join();
    }
  }

  static long timed(Object value) {
    return value instanceof String ? ((String) value).length() : value.hashCode() % 7;
  }

  static void computeAndAllocate(long millis) {
    long sum = 0;
    for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
      for (int i = 0; i < 2000; i++) sum += (sink = i % 3 == 0 ? new int[i] : "n" + i).hashCode();
      leaked.add(new byte[20_000]);
    }
    sink = new long[300_000];
    sink = sum + timed("text") + timed(sum);
  }

  /** Blocks a virtual thread in a class initializer, which pins it on every JDK that has them. */
  static class Pinning {
    static {
      attempt(() -> Thread.sleep(25));
    }
  }

  static void pin() throws Exception {
    Runnable task = () -> sink = new Pinning();
    ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task))
        .join();
  }

  static void modifyClasses() throws Exception {
    byte[] bytes = Files.readAllBytes(Paths.get("Everything$Turnstile.class"));
    instrumentation.redefineClasses(new ClassDefinition(Turnstile.class, bytes));
    instrumentation.retransformClasses(Turnstile.class, Finalized.class);
  }

  @SuppressWarnings({"deprecation", "removal"})
  public static void main(String[] arguments) throws Exception {
    for (int i = 0; i < 20; i++) sink = new Finalized();
    contend();
    useFilesAndSockets();
    for (int i = 0; i < 6; i++) {
      int round = i;
      attempt(() -> Integer.parseInt("x" + round % 2));
      attempt(() -> System.loadLibrary("missing"));
    }
    attempt(() -> System.load(new File("data-1").getAbsolutePath()));
    attempt(Everything::pin);
    attempt(Everything::modifyClasses);
    computeAndAllocate(400);
    System.gc();
    System.runFinalization();
    sink = System.getSecurityManager();
    computeAndAllocate(200);
    System.gc();
    Thread.sleep(500);
  }
}
