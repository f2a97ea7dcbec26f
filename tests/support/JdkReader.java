import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedObject;
import jdk.jfr.consumer.RecordingFile;

/** Sums up what the JDK reads in each file, in the lines that peers.cpp describes. Java 11. */
public class JdkReader {
  static final int PRINTED_PER_TYPE = 20;

  final Map<String, long[]> tallies = new TreeMap<>();
  final Map<Object, Long> constants = new IdentityHashMap<>();
  final Map<ValueDescriptor, Boolean> isTime = new IdentityHashMap<>();
  String printerError;

  static long mix(long hash, long value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15L;
    return hash ^ hash >>> 29;
  }

  static long nanos(Instant time) {
    return time.getEpochSecond() * 1_000_000_000 + time.getNano();
  }

  static long nanos(Duration span) {
    return span.getSeconds() * 1_000_000_000 + span.getNano();
  }

  long hash(Object value) {
    if (value instanceof Object[]) {
      long hash = 1;
      for (Object element : (Object[]) value) hash = mix(hash, hash(element));
      return hash;
    }
    if (!(value instanceof RecordedObject)) return value == null ? -1 : value.hashCode();
    Long known = constants.get(value);
    if (known == null) constants.put(value, known = fields((RecordedObject) value, new long[3]));
    return known;
  }

  // By name, so that the order of the fields does not matter. Times go to the tally instead.
  long fields(RecordedObject object, long[] tally) {
    long sum = 0;
    for (ValueDescriptor field : object.getFields()) {
      String name = field.getName();
      // getValue() takes a dot for a path, and a setting's id is that of a type.
      if (name.contains(".") || name.equals("id") && object.hasField("value")) continue;
      Object value;
      try {
        value = object.getValue(name);
      } catch (ClassCastException onAnArrayOfConstants) {
        printerError = onAnArrayOfConstants.toString();
        continue;
      }
      if (value instanceof Long && isTime.computeIfAbsent(field, JdkReader::holdsTime)) {
        boolean instant = field.getAnnotation(Timestamp.class) != null;
        tally[2] += instant ? nanos(object.getInstant(name)) : nanos(object.getDuration(name));
      } else {
        sum += mix(name.hashCode(), hash(value));
      }
    }
    return mix(sum, 1);
  }

  static boolean holdsTime(ValueDescriptor field) {
    Timestamp stamp = field.getAnnotation(Timestamp.class);
    return stamp != null ? stamp.value().equals("TICKS") : field.getAnnotation(Timespan.class) != null;
  }

  void add(RecordedEvent event) {
    long[] tally = tallies.computeIfAbsent(event.getEventType().getName(), name -> new long[3]);
    long hash = fields(event, tally);
    tally[1] += hash;
    event.getThread();
    event.getStackTrace();
    try {
      if (tally[0]++ < PRINTED_PER_TYPE) event.toString();
    } catch (RuntimeException failure) {
      printerError = failure.toString();
    }
  }

  void read(String file) {
    System.out.println("file");
    try (RecordingFile recording = new RecordingFile(Path.of(file))) {
      while (recording.hasMoreEvents()) add(recording.readEvent());
    } catch (Exception | InternalError | StackOverflowError failure) {
      System.out.println("error\t" + failure.toString().replace('\n', ' '));
    }
    if (printerError != null) System.out.println("printer\t" + printerError.replace('\n', ' '));
    tallies.forEach((type, tally) ->
        System.out.println("type\t" + type + "\t" + tally[0] + "\t" + tally[1] + "\t" + tally[2]));
  }

  public static void main(String[] files) {
    for (String file : files) new JdkReader().read(file);
  }
}
