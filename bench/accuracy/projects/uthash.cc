/* Usage: PROGRAM FILE. Counts the words in a hash table, and sorts them by their counts. */
#include "driver.h"

#include <uthash.h>

struct Word {
    int count;
    UT_hash_handle hh;
};

static Word *words;

static void count_word(const char *letters, size_t length)
{
    Word *word;
    HASH_FIND(hh, words, letters, length, word);
    if (!word) {
        word = new Word();
        HASH_ADD_KEYPTR(hh, words, letters, length, word);
    }
    word->count++;
}

static int commonest_first(const Word *left, const Word *right)
{
    return right->count - left->count;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const std::string text = read_file(argv[1]);
    for (size_t start = 0, end = 0; end < text.size(); end++)
        if (text[end] <= ' ') {
            count_word(&text[start], end - start);
            start = end + 1;
        }
    HASH_SORT(words, commonest_first);
    uint64_t digest = 0;
    for (Word *word = words; word; word = static_cast<Word *>(word->hh.next))
        digest = digest * 31 + word->count + word->hh.keylen;
    return report(digest);
}
