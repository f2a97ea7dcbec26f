import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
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
        run("deep", () -> workAtDepth(4500));
        break;
      case "files":
        openFilesBesideThreads(600, 900);
        break;
      case "short":
        run("long", () -> Split.burn(800));
        for (int i = 0; i < 200; i++) run("short", () -> Split.burn(4));
        break;
      default:
        run("pool", () -> {
          firstJob();
          secondJob();
        });
    }
  }
}
