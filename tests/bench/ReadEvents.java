import java.nio.file.Path;
import jdk.jfr.consumer.RecordingFile;

/** The peer of `jfrdump validate`: the JDK decodes every event and constant. */
public class ReadEvents {
  public static void main(String[] arguments) throws Exception {
    long events = 0;
    try (RecordingFile recording = new RecordingFile(Path.of(arguments[0]))) {
      for (; recording.hasMoreEvents(); events++) recording.readEvent();
    }
    System.out.println(events);
  }
}
