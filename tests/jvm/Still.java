import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/**
 * Stops one thread after another, ever deeper into the compilation of their methods. It requests
 * each stack inside a signal handler (an even number) and as JVMTI walks it (the next number), and
 * prints the line numbers that Java itself gives. After a redefinition it asks again, from 100 on.
 */
public class Still {
  static final int STOPS = 12;
  static volatile long workerId;
  static volatile int stopAt;

  public static class Route implements IntUnaryOperator {
    static int left(int levels, int turn) {
      if (levels == 0) return Still.maybeStop(turn);
      if ((turn >> levels & 1) == 0) {
        return right(levels - 1, turn) + 1;
      }
      return left(levels - 1, turn) + 2;
    }

    static int right(int levels, int turn) {
      IntUnaryOperator next = value -> left(levels, value);
      return next.applyAsInt(turn) * 3;
    }

    @Override
    public int applyAsInt(int turn) {
      return left(7, turn);
    }
  }

  static int maybeStop(int turn) {
    if (turn % 64 == 0) pause(turn == stopAt);
    return turn;
  }

  static void pause(boolean forever) {
    workerId = Probe.self();
    while (forever) LockSupport.park();
  }

  static Thread startWorker(int turns) throws Exception {
    stopAt = turns;
    Thread worker = Contract.start("still", () -> {
      for (int turn = 0; ; turn++) new Route().applyAsInt(turn);
    });
    while (worker.getState() != Thread.State.WAITING) Thread.sleep(1);
    return worker;
  }

  public static void main(String[] args) throws Exception {
    Thread[] workers = new Thread[STOPS];
    long[] ids = new long[STOPS];
    for (int stop = 0; stop < STOPS; stop++) {
      workers[stop] = startWorker(64 * (1 + stop * stop * 37));
      ids[stop] = workerId;
      StringBuilder lines = new StringBuilder();
      for (StackTraceElement frame : workers[stop].getStackTrace()) {
        if (frame.getClassName().matches("Still(\\$Route)?")) lines.append(frame.getLineNumber()).append(' ');
      }
      System.out.println(lines);
      Probe.requestBySignal(ids[stop], 2 * stop);
      Probe.request(workers[stop], 2 * stop + 1);
    }
    Control.run("flush");
    byte[] code = Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), "Still$Route.class"));
    if (Probe.redefine(Route.class, code) != 0) System.exit(4);
    for (int stop = 0; stop < STOPS; stop++) Probe.requestBySignal(ids[stop], 100 + stop);
  }
}
