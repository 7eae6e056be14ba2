#include "support.h"

#include "base/csv_field.h"
#include "base/file.h"
#include "base/text.h"

Test(text, control_characters_and_bad_bytes_are_spelled_out)
{
    g_autofree char *printable = text_printable(slice_of("café\033[0m\xc2\x9b\xff"));
    cr_assert_str_eq(printable, "café\\x1b[0m\\xc2\\x9b\\xff");
    cr_assert(text_is_printable(printable));
    cr_assert_not(text_is_printable("a\n"));
}

Test(text, direction_marks_are_spelled_out_and_their_neighbours_are_not)
{
    size_t marks = 0;
    for (gunichar character = 0x600; character < 0x2100; character++) {
        char text[8] = "a";
        g_unichar_to_utf8(character, text + 1);
        g_autofree char *printable = text_printable(slice_of(text));
        g_autofree char *spelled = text_spell_direction_marks(text);
        bool is_mark = character == 0x61c || character == 0x200e || character == 0x200f ||
                       character - 0x202a <= 4 || character - 0x2066 <= 3;
        marks += is_mark;
        cr_assert_eq(text_has_direction_mark(slice_of(text)), is_mark);
        cr_assert_eq(g_str_is_ascii(printable), is_mark);
        cr_assert_str_eq(spelled, printable);
        cr_assert(text_is_printable(text));
    }
    cr_assert_eq(marks, 12);
}

Test(text, shortening_counts_terminal_columns)
{
    g_autofree char *wide = text_shorten("日本語日本語日本語", 11);
    cr_assert_str_eq(wide, "日本...本語");
    cr_assert_eq(text_width(wide), 11);
}

Test(text, words_are_quoted_for_a_shell)
{
    char *words[] = {"php", "-d", "a=b", "it's", "", "x\n'y", NULL};
    g_autofree char *line = text_join_words(words);
    cr_assert_str_eq(line, "php -d a=b 'it'\\''s' '' $'x\\n\\'y'");
}

Test(csv_field, formulas_are_guarded_and_come_back)
{
    const char *texts[] = {"=1+1", "+1", "-x", "@a", "'=1", "'plain", "plain"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GString) field = g_string_new("");
        csv_field_append(field, texts[i]);
        cr_assert_null(strchr("=+-@", field->str[0]));
        cr_assert_str_eq(csv_field_unguard(field->str), texts[i]);
    }
}

Test(file, relative_paths)
{
    g_autofree char *inside = path_relative_to("/no/such/a/b", "/no/such");
    g_autofree char *beside = path_relative_to("/no/such-too/b", "/no/such/a");
    g_autofree char *from_root = path_relative_to("/no/b", "/");
    cr_assert_str_eq(inside, "a/b");
    cr_assert_str_eq(beside, "../../such-too/b");
    cr_assert_str_eq(from_root, "no/b");
}
