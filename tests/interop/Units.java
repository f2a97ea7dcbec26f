import java.nio.file.Path;
import jdk.jfr.Category;
import jdk.jfr.Contextual;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Frequency;
import jdk.jfr.MemoryAddress;
import jdk.jfr.Name;
import jdk.jfr.Percentage;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.Unsigned;

/** Records every unit at the values where its text changes form, and nested contexts. */
public class Units {
  @Name("units.Integers")
  @StackTrace(false)
  static class Integers extends Event {
    long plain;
    @Unsigned long unsigned;
    @DataAmount long bytes;
    @DataAmount(DataAmount.BITS) long bits;
    @DataAmount @Frequency long byteRate;
    @DataAmount(DataAmount.BITS) @Frequency long bitRate;
    @Frequency long hertz;
    @MemoryAddress long address;
    @Unsigned @MemoryAddress long unsignedAddress;
    @Percentage long share;
    @Timespan long nanos;
    @Timespan(Timespan.TICKS) long ticks;
    @Timestamp long at;
    int plainInt;
    @Unsigned @DataAmount int unsignedBytes;
    @Timespan(Timespan.MICROSECONDS) int micros;
    @Unsigned @Timespan(Timespan.MILLISECONDS) int millis;
    @Timespan(Timespan.SECONDS) int seconds;
    @Unsigned short unsignedShort;
    @Unsigned byte unsignedByte;
  }

  @Name("units.Fractions")
  @StackTrace(false)
  static class Fractions extends Event {
    double plain;
    float single;
    @Percentage double share;
    @Percentage float singleShare;
    @DataAmount double bytes;
    @Frequency float hertz;
  }

  @Name("units.Trace")
  @Category("Big Picture")
  static class Trace extends Event {
    @Contextual String id;
    @Contextual @DataAmount long size;
    int notContextual;
  }

  @Name("units.Work")
  static class Work extends Event {
    Class<?> type;
  }

  static void integer(long value) {
    Integers e = new Integers();
    e.plain = e.unsigned = e.bytes = e.bits = e.byteRate = e.bitRate = e.hertz = value;
    e.address = e.unsignedAddress = e.share = e.nanos = e.ticks = e.at = value;
    e.plainInt = e.unsignedBytes = e.micros = e.millis = e.seconds = (int) value;
    e.unsignedShort = (short) value;
    e.unsignedByte = (byte) value;
    e.commit();
  }

  static void fraction(double value) {
    Fractions e = new Fractions();
    e.plain = e.share = e.bytes = value;
    e.single = e.singleShare = e.hertz = (float) value;
    e.commit();
  }

  static void work(Class<?> type) {
    Work work = new Work();
    work.type = type;
    work.commit();
  }

  static void traced(String id, Runnable body) {
    Trace trace = new Trace();
    trace.id = id;
    trace.size = 5000;
    trace.begin();
    body.run();
    trace.commit();
  }

  public static void main(String[] arguments) throws Exception {
    try (Recording recording = new Recording()) {
      recording.start();
      long[] edges = {
        0, 1000, 1024, 9995, 99_950, 999_500, 1 << 20, 999_500_000, 9_995_000_000L,
        59_950_000_000L, 89_500_000_000L, 3_599_500_000_000L, 86_370_000_000_000L,
        91_800_000_000_000L, 1L << 31, 1L << 50, 1L << 60, Long.MAX_VALUE - 1
      };
      for (long edge : edges) {
        for (int step = -1; step <= 1; step++) {
          integer(edge + step);
          integer(-edge / 2 * 2 + step + 2);
        }
      }
      integer(Long.MIN_VALUE);
      java.util.Random random = new java.util.Random(1);
      for (int i = 0; i < 2000; i++) {
        integer(random.nextLong() >> (1 + random.nextInt(63)));
        fraction(random.nextDouble() * Math.pow(10, random.nextInt(16) - 8));
      }
      double[] fractions = {
        0, -0.0, 0.001, 0.00099, 0.12345, 0.00005, 0.99995, 1e7, 9_999_999, -2.5, 1e300,
        Double.MIN_VALUE, Float.MIN_VALUE, 1 / 0.0, -1 / 0.0, Double.NaN
      };
      for (double value : fractions) fraction(value);

      traced("outer", () -> {
        work(int[][].class);
        traced("inner", () -> work(String[].class));
        work(java.sql.Date.class);
      });
      Thread.ofVirtual().start(() -> work(null)).join();
      recording.stop();
      recording.dump(Path.of(arguments[0]));
    }
  }
}
