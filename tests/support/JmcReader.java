import java.io.File;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCMethod;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IType;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Sums up what Mission Control reads in each file, in the lines that peers.cpp describes. */
public class JmcReader {
  final Map<String, long[]> sums = new TreeMap<>();
  final Map<IMCStackTrace, Integer> stacks = new IdentityHashMap<>();

  static int hash(IMCStackTrace stack) {
    int hash = 1;
    for (IMCFrame frame : stack.getFrames()) {
      IMCMethod method = frame.getMethod();
      String type = method == null || method.getType() == null ? null : method.getType().getFullName();
      hash = Objects.hash(hash, type, method == null ? null : method.getMethodName(),
          frame.getFrameLineNumber());
    }
    return hash;
  }

  void add(IItemIterable items) throws Exception {
    IType<IItem> type = items.getType();
    var stackOf = JfrAttributes.EVENT_STACKTRACE.getAccessor(type);
    var threadOf = JfrAttributes.EVENT_THREAD.getAccessor(type);
    var endOf = JfrAttributes.END_TIME.getAccessor(type);
    // It adds a UUID to the name of a type that comes again with other fields.
    String name = type.getIdentifier().replaceFirst("[0-9a-f]{8}(-[0-9a-f]+){4}$", "");
    for (IItem item : items) {
      long[] sum = sums.computeIfAbsent(name, key -> new long[3]);
      IMCStackTrace stack = stackOf == null ? null : stackOf.getMember(item);
      IMCThread thread = threadOf == null ? null : threadOf.getMember(item);
      sum[0]++;
      sum[1] += Objects.hash(stack == null ? null : stacks.computeIfAbsent(stack, JmcReader::hash),
          thread == null ? null : thread.getThreadName());
      if (endOf != null) sum[2] += endOf.getMember(item).longValueIn(UnitLookup.EPOCH_NS);
    }
  }

  public static void main(String[] files) {
    for (String file : files) {
      System.out.println("file");
      JmcReader reader = new JmcReader();
      try {
        for (IItemIterable items : JfrLoaderToolkit.loadEvents(new File(file))) reader.add(items);
      } catch (Exception | StackOverflowError failure) {
        System.out.println(("error\t" + failure).replace('\n', ' '));
      }
      reader.sums.forEach((type, sum) -> System.out.printf("type\t%s\t%d\t%d\t%d%n", type, sum[0], sum[1], sum[2]));
    }
  }
}
