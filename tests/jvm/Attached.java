import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.SynchronousQueue;

/** Has the agent attached, and prints what it leaves behind after each step. */
public class Attached {
  static String read(String path) {
    try {
      return new String(Files.readAllBytes(Paths.get(path)));
    } catch (java.io.IOException gone) {
      return "";
    }
  }

  /** Our threads, CPU timers, signal handlers and global references. */
  static String holdings() throws Exception {
    String references = Control.run("references");
    int threads = 0;
    int timers = read("/proc/self/timers").split("ID:", -1).length - 1;
    for (File task : new File("/proc/self/task").listFiles()) {
      if (read(task + "/comm").startsWith("jfr-")) threads++;
    }
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      if (Files.isSymbolicLink(descriptor.toPath())
          && Files.readSymbolicLink(descriptor.toPath()).toString().contains("perf_event")) timers++;
    }
    String handlers = read("/proc/self/status").replaceAll("(?s).*(SigCgt:\\s*\\w+).*", "$1");
    return threads + " threads, " + timers + " timers, " + handlers + ", " + references;
  }

  public static void main(String[] args) throws Exception {
    SynchronousQueue<Long> turn = new SynchronousQueue<>();
    Contract.start("elder", () -> {
      try {
        while (true) {
          Split.burn(turn.take());
          turn.put(0L);
        }
      } catch (InterruptedException ignored) {
        // the JVM ends first
      }
    });
    Split.burn(1);
    String before = holdings();
    for (String options : args) {
      String code = Control.run(options);
      turn.put(code.endsWith(" 0") && options.contains("cpu=") ? 300L : 0L);
      turn.take();
      String now = holdings();
      System.out.println(code + (now.equals(before) ? ", as before" : ", holding"));
      System.err.println(options + ": " + before + " -> " + now);
    }
  }
}
