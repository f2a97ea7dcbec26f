import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Something to profile: it makes up words and plays with them for two seconds. */
public class WordGames {
  static final Pattern DOUBLED = Pattern.compile(".*([a-z])\\1.*");

  static List<String> invent(Random random) {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) words.add(new BigInteger(24, random).toString(36));
    return words;
  }

  static int countAnagrams(List<String> words) {
    Map<String, Integer> groups = new TreeMap<>();
    for (String word : words) {
      char[] letters = word.toCharArray();
      Arrays.sort(letters);
      groups.merge(new String(letters), 1, Integer::sum);
    }
    return words.size() - groups.size();
  }

  static long countDoubled(List<String> words) {
    return words.stream().filter(word -> DOUBLED.matcher(word).matches()).count();
  }

  static boolean isNumber(String word) {
    try {
      return Integer.parseInt(word) >= 0;
    } catch (NumberFormatException no) {
      return false;
    }
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    long found = 0;
    for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end; ) {
      List<String> words = invent(random);
      found += countAnagrams(words) + countDoubled(words) + (isNumber(words.get(0)) ? 1 : 0);
    }
    System.out.println(found + " finds");
  }
}
