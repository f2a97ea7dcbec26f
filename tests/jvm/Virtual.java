import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Requests from and about virtual threads. Run it with one carrier. */
public class Virtual {
  static volatile boolean done;
  static volatile long carrierId;
  static volatile long turns;

  static void nest(int depth, Runnable innermost) {
    if (depth == 0) innermost.run();
    else nest(depth - 1, innermost);
  }

  static Thread start(String name, Runnable innermost) {
    return Thread.ofVirtual().name(name).start(() -> nest(19, innermost));
  }

  static void check(int code) {
    if (code != 0) System.out.println("refused with " + code);
  }

  static void yieldThenAsk() {
    Thread.yield();
    check(Probe.request(null, 2));
  }

  static void parkUntilDone() {
    while (!done) LockSupport.park();
  }

  static void spin() {
    carrierId = Probe.self();
    while (!done) turns++;
  }

  public static void main(String[] args) throws Exception {
    start("fresh", () -> check(Probe.request(null, 1))).join();
    start("resumed", Virtual::yieldThenAsk).join();

    Thread parked = start("parked", Virtual::parkUntilDone);
    while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
    // The one carrier is busy with the second, so the first stays yielded.
    Thread[] spinner = new Thread[1];
    Thread yielded = start("yielded", () -> {
      spinner[0] = start("spinner", Virtual::spin);
      while (!done) Thread.yield();
    });
    while (turns < 50_000_000) Thread.sleep(1);
    check(Probe.request(parked, 3));
    check(Probe.request(yielded, 4));
    check(Probe.request(spinner[0], 5));
    check(Probe.requestBySignal(carrierId, 6));
    Thread.sleep(20);
    check(Probe.requestSuspended(spinner[0], carrierId, 7));
    Control.run("flush");
    done = true;

    // Each has long ended when its request is written.
    List<Thread> many = new ArrayList<>();
    for (int i = 100; i < 140; i++) {
      long number = i;
      many.add(Thread.ofVirtual().name("short " + i).start(() -> check(Probe.request(null, number))));
    }
    for (Thread thread : many) thread.join();
    System.out.println("ended " + Probe.request(many.get(0), 8));
  }
}
