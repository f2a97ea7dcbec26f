/** Requests once a millisecond for so many milliseconds. Prints how many were accepted. */
public class Steady {
  public static void main(String[] args) throws Exception {
    long start = System.nanoTime();
    int accepted = 0;
    for (long at = 0; at < Long.parseLong(args[0]); at = (System.nanoTime() - start) / 1_000_000) {
      if (Probe.request(null, at) == 0) accepted++;
      Thread.sleep(1);
    }
    System.out.println(accepted);
  }
}
