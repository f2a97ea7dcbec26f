import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/** Lets a program give options to the agent in its own JVM, from outside, as an operator does. */
final class Control {
  /** Runs ./control, which the test has written, with this JVM's id. Returns what it printed. */
  static String run(String... arguments) throws Exception {
    ProcessBuilder builder = new ProcessBuilder("bash", "control", processId());
    builder.command().addAll(Arrays.asList(arguments));
    builder.redirectErrorStream(true).redirectOutput(new File("control.out")).start().waitFor();
    return new String(Files.readAllBytes(Paths.get("control.out"))).trim();
  }

  private static String processId() {
    return ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
  }

  private Control() {}
}
