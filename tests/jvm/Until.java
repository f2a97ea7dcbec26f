/** Requests a stack until a request is "accepted" or "refused". Prints how many were accepted. */
public class Until {
  public static void main(String[] outcomes) throws Exception {
    int accepted = 0;
    for (String outcome : outcomes) {
      while (true) {
        boolean taken = Probe.request(null, 77) == 0;
        if (taken) accepted++;
        if (taken == outcome.equals("accepted")) break;
        Thread.sleep(1);
      }
    }
    System.out.println(accepted);
  }
}
