import java.util.concurrent.CountDownLatch;

/** Makes each kind of request, and prints the codes. It starts with the event on. */
public class Contract {
  static volatile long spinnerId;
  static volatile long turns;

  static void show(String what, Object result) {
    System.out.println(what + " " + result);
  }

  static int askFromHere(String text, long userData) {
    return Probe.request(null, userData); // the test knows this line
  }

  static int gr\u00fc\u00df\ud835\udc00() {
    return Probe.request(null, 5);
  }

  static void spin() {
    spinnerId = Probe.self();
    while (true) turns++;
  }

  static void block(CountDownLatch forever) {
    try {
      forever.await();
    } catch (InterruptedException ignored) {
      // the JVM ends first
    }
  }

  static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void ownThread() throws Exception {
    show("at VM init", Probe.resultAtStart(true));
    for (long data : new long[] {0, -1, Long.MIN_VALUE, Long.MAX_VALUE}) show("own", askFromHere("", data));
    show("own by handle", Probe.request(Thread.currentThread(), 3));
    show("own handler", Probe.requestBySignal(Probe.self(), 4));
    start("\u20ac\ud83d\ude00\0", () -> gr\u00fc\u00df\ud835\udc00()).join();
    start("newborn", () -> {}).join();
    show("at thread start", Probe.resultAtStart(false));
  }

  static void otherThreads() throws Exception {
    Thread spinner = start("spinner", Contract::spin);
    Thread blocked = start("blocked", () -> block(new CountDownLatch(1)));
    while (turns < 50_000_000 || blocked.getState() != Thread.State.WAITING) Thread.sleep(1);
    show("handler in Java", Probe.requestBySignal(spinnerId, 10));
    Thread.sleep(20);
    show("running", Probe.request(spinner, 11));
    show("suspended", Probe.requestSuspended(spinner, spinnerId, 12));
    show("blocked", Probe.request(blocked, 13));
    show("older than us", Probe.request(named("Finalizer"), 14));
  }

  static Thread named(String name) throws Exception {
    while (true) {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().equals(name)) return thread;
      }
      Thread.sleep(1);
    }
  }

  static void refusals() throws Exception {
    Thread ended = start("ended", () -> {});
    ended.join();
    show("ended", Probe.request(ended, 20));
    show("not started", Probe.request(new Thread(), 20));
    show("no thread", Probe.request("text", 20));
    show("native thread", Probe.requestFromNativeThread());
    show("excluded", Probe.request(named("jfr-walker"), 20));
  }

  public static void main(String[] args) throws Exception {
    ownThread();
    otherThreads();
    refusals();
    show("off", Control.run("jdk.StackTraceRequest#enabled=false"));
    show("while off", Probe.request(null, 30));
    show("on", Control.run("jdk.StackTraceRequest#enabled=true"));
    show("on again", Probe.request(null, 31));
    show("stop", Control.run("stop"));
    show("stopped", Probe.request(null, 32));
  }
}
