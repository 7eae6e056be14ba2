#include "run/plan/definition_only_script.h"

#include "base/regex.h"

enum { SIZE_LIMIT = 1 << 20 };

#define PHP_COMMENT "//[^\\n]*+|#[^\\n]*+|/\\*.*?\\*/"
#define PHP_STRING "'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\""

static FixedRegex defining = {.pattern = "\\b(?:function|class|def|module)\\s+\\w"};

/* Each matches a whole file. Python and Ruby are judged by the lines that are not indented. */
static struct {
    const char *extension;
    FixedRegex whole;
} languages[] = {
    {".php",
     {.pattern = "(?s)\\A(?:\\s++|<\\?php|\\?>|" PHP_COMMENT
                 "|(?:namespace|use|declare|const|require\\w*+(?=[^;]*autoload))\\b[^;{]*+;"
                 "|(?:final|abstract|readonly)\\s|(?:class|interface|trait|enum|function)\\s[^{]*+"
                 "(\\{(?:[^{}'\"/#]++|" PHP_STRING "|" PHP_COMMENT "|/|(?1))*+\\}))*+\\z"}},
    {".py",
     {.pattern = "\\A(?:(?:\"\"\"(?s:.*?)\"\"\"|(?:def|async def|class|import|from)\\s.*+|[ "
                 "\\t@#)].*+|)(?:\\n|\\z))*+\\z"}},
    {".rb",
     {.pattern = "\\A(?:(?:(?:def|class|module)\\s[^;\\n]*+|require .*+|end|[ "
                 "\\t#].*+|)(?:\\n|\\z))*+\\z"}},
};

bool script_only_defines(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (!g_str_has_suffix(path, languages[i].extension))
            continue;
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
        Slice text = file
                         ? (Slice){g_mapped_file_get_contents(file), g_mapped_file_get_length(file)}
                         : slice_of("");
        return text.length > 0 && text.length <= SIZE_LIMIT &&
               regex_matches(&defining, text, NULL) &&
               regex_matches(&languages[i].whole, text, NULL);
    }
    return false;
}
