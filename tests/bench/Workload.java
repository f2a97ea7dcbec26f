import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.Name;
import jdk.jfr.Recording;

/**
 * Records the benchmark's inputs: samples, allocations, contended locks and string events, on
 * thousands of stacks 20 to 60 frames deep. Usage: Workload large|medium|single|fleet FILE
 */
public class Workload {
  static final int STACKS = 9_000;
  static final int THREADS = 4;
  static final Object LOCK = new Object();
  static volatile Object garbage;
  static int work = 4_000;

  @Name("bench.Request")
  static class Request extends Event {
    String path;
    int status;
  }

  static long spin(long sum, int rounds) {
    for (int i = 0; i < rounds; i++) sum = sum * 31 + (sum >>> 7);
    return sum;
  }

  static void serve(long route) {
    Request request = new Request();
    request.begin();
    garbage = new byte[256 + (int) (route & 4095)];
    long sum = spin(route + System.nanoTime(), work);
    synchronized (LOCK) {
      request.status = 200 + (int) (spin(sum, work / 8) & 3);
    }
    request.path = "/orders/" + Long.toString(System.nanoTime() % 1_000_000, 36);
    request.commit();
  }

  // The route's bits choose the calls, so each route has a stack of its own.
  static void route(long route, int depth) {
    if (depth == 0) serve(route);
    else if ((route & 3) == 0) parse(route >>> 2, depth - 1);
    else if ((route & 3) == 1) check(route >>> 2, depth - 1);
    else if ((route & 3) == 2) load(route >>> 2, depth - 1);
    else store(route >>> 2, depth - 1);
  }

  static void parse(long route, int depth) { route(route, depth); }
  static void check(long route, int depth) { route(route, depth); }
  static void load(long route, int depth) { route(route, depth); }
  static void store(long route, int depth) { route(route, depth); }

  static void serveMany(SplittableRandom random, int requests) throws InterruptedException {
    List<Thread> workers = new ArrayList<>();
    for (int number = 0; number < THREADS; number++) {
      SplittableRandom own = random.split();
      workers.add(Thread.ofPlatform().name("worker-" + number).start(() -> {
        for (int i = 0; i < requests / THREADS; i++) {
          long route = new SplittableRandom(own.nextInt(STACKS)).nextLong();
          route(route, 8 + (int) (route >>> 59) % 20);
        }
      }));
    }
    for (Thread worker : workers) worker.join();
  }

  // Writes 50 recordings to FOLDER/hosts, and their concatenation to FOLDER/all.jfr. Each declares a
  // type more than the one before, so that no two have the same metadata.
  static void recordFleet(SplittableRandom random, Path folder) throws Exception {
    List<EventFactory> types = new ArrayList<>();
    Path hosts = Files.createDirectories(folder.resolve("hosts"));
    try (OutputStream all = Files.newOutputStream(folder.resolve("all.jfr"))) {
      for (int host = 10; host < 60; host++) {
        types.add(EventFactory.create(List.of(new AnnotationElement(Name.class, "bench.Host" + host)), List.of()));
        Path file = hosts.resolve(host + ".jfr");
        record(random, "medium", file);
        Files.copy(file, all);
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    if (arguments[0].equals("single")) work = 200;
    if (arguments[0].equals("fleet")) recordFleet(random, Path.of(arguments[1]));
    else record(random, arguments[0], Path.of(arguments[1]));
  }

  static void record(SplittableRandom random, String size, Path file) throws Exception {
    try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
      recording.enable("jdk.JavaMonitorEnter").withThreshold(Duration.ofNanos(20_000));
      recording.enable("jdk.ObjectAllocationSample").with("throttle", "10000/s");
      recording.start();
      switch (size) {
        case "medium" -> serveMany(random, 60_000);
        case "single" -> serveMany(random, 2_500_000);
        default -> {
          while (recording.getSize() < 150_000_000) serveMany(random, 100_000);
        }
      }
      recording.stop();
      recording.dump(file);
    }
  }
}
