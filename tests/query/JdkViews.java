import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Runs `jfr view` many times in one JVM. Each line of the file that it is given has the name of an
 * output file and then the arguments, with tabs between them. It needs the option --add-opens
 * jdk.jfr/jdk.jfr.internal.tool=ALL-UNNAMED.
 */
public class JdkViews {
  public static void main(String[] arguments) throws Exception {
    Class<?> view = Class.forName("jdk.jfr.internal.tool.View");
    Constructor<?> create = view.getDeclaredConstructor();
    create.setAccessible(true);
    Method execute = view.getDeclaredMethod("execute", Deque.class);
    execute.setAccessible(true);
    for (String line : Files.readAllLines(Path.of(arguments[0]))) {
      Deque<String> words = new ArrayDeque<>(List.of(line.split("\t")));
      try (PrintStream out = new PrintStream(words.remove(), "UTF-8")) {
        System.setOut(out);
        try {
          execute.invoke(create.newInstance(), words);
        } catch (InvocationTargetException failure) {
          out.println("\nFAILED: " + failure.getCause());
        }
      }
    }
  }
}
