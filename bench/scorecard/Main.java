import java.util.TreeMap;
import java.util.regex.Pattern;

/** Counts and sorts words with the standard library. */
public class Main {
    static final int ROUNDS = 100;

    /* unused code */

    public static void main(String[] arguments) {
        String text = "the quick brown fox jumps over the lazy dog ".repeat(150);
        int size = 0;
        for (int round = 0; round < ROUNDS; round++) {
            TreeMap<String, Integer> counts = new TreeMap<>();
            for (String word : Pattern.compile("\\s+").split(text)) {
                counts.put(word, counts.getOrDefault(word, 0) + 1);
            }
            size += counts.size();
        }
        System.out.println(size);
    }
}
