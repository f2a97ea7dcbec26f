/** Starts a JVM that runs Split with these arguments, and prints its exit code. */
public class Parent {
  public static void main(String[] args) throws Exception {
    ProcessBuilder child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
        System.getProperty("java.class.path"), "Split", args[0]);
    System.out.println(child.inheritIO().start().waitFor());
  }
}
