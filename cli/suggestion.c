#include "cli/suggestion.h"

#include "cli/commands.h"
#include "convert/format_names.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    MAX_WORD_SIZE = 24,
    MAX_EDITS = 2
};

typedef struct guess {
    const char *word; /* NULL until one is near enough */
    size_t edits;
} guess;

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* To add, drop or change a letter is one edit, and so is to swap two. */
static size_t edits_between(const char *typed, const char *word)
{
    size_t edits[MAX_WORD_SIZE + 1][MAX_WORD_SIZE + 1] = {{0}};
    const size_t typed_size = strnlen(typed, MAX_WORD_SIZE);
    const size_t word_size = strnlen(word, MAX_WORD_SIZE);
    for (size_t i = 0; i <= typed_size; i++) {
        for (size_t k = 0; k <= word_size; k++) {
            size_t *least = &edits[i][k];
            *least = i + k;
            if (i > 0 && k > 0)
                *least = lesser(lesser(edits[i - 1][k], edits[i][k - 1]) + 1,
                                edits[i - 1][k - 1] +
                                    (tolower((unsigned char)typed[i - 1]) != word[k - 1]));
            if (i > 1 && k > 1 && typed[i - 1] == word[k - 2] && typed[i - 2] == word[k - 1])
                *least = lesser(*least, edits[i - 2][k - 2] + 1);
        }
    }
    return edits[typed_size][word_size];
}

static void try_word(const char *typed, const char *word, guess *best)
{
    const size_t shared = lesser(strlen(typed), strlen(word));
    size_t edits = edits_between(typed, word);
    if (shared > MAX_EDITS && strncmp(typed, word, shared) == 0)
        edits = lesser(edits, MAX_EDITS);
    if (edits <= MAX_EDITS && 2 * edits <= shared && (!best->word || edits < best->edits))
        *best = (guess){word, edits};
}

static const char *nearest_word(const char *typed)
{
    static const char *const synonyms[][2] = {{"compare", "diff"},
                                              {"summary", "stats"},
                                              {"info", "stats"},
                                              {"top", "stats"},
                                              {"validate", "check"},
                                              {"print", "dump"},
                                              {"help", "--help"},
                                              {"version", "--version"},
                                              {"convert", "IN -o OUT"},
                                              {"merge", "IN... -o OUT"},
                                              {"cut", "IN -o OUT --begin T --for T"}};
    for (size_t i = 0; i < TC_COUNT_OF(synonyms); i++) {
        if (strcmp(typed, synonyms[i][0]) == 0)
            return synonyms[i][1];
    }
    guess best = {0};
    for (const command *entry = commands; entry->run; entry++) {
        if (entry->word)
            try_word(typed, entry->word, &best);
    }
    for (const tc_output_format *const *format = tc_output_formats; *format; format++)
        try_word(typed, (*format)->name, &best);
    return best.word;
}

static bool could_be_command(const char *operand)
{
    struct stat file;
    return isalpha((unsigned char)*operand) && !strpbrk(operand, "./") &&
           lstat(operand, &file) != 0 && !tc_format_by_name(operand);
}

static void say_commands(const char *typed)
{
    char words[128] = "";
    for (const command *entry = commands; entry->run; entry++) {
        const size_t size = strlen(words);
        if (entry->word)
            (void)snprintf(words + size, sizeof words - size, "%s%s", size ? ", " : "",
                           entry->word);
    }
    usage_error("unknown command '%s'; the commands are %s", printable(typed).text, words);
}

bool refuse_unknown_command(const options *given)
{
    const char *typed = given->operands[0];
    if (given->command->word || given->first_operand_is_file || !could_be_command(typed))
        return false;
    const char *nearest = nearest_word(typed);
    /* With an output it may well be an input that is missing. */
    const bool has_output = given->output || given->writing.format;
    if (has_output && (!nearest || given->operand_count == 1))
        return false;
    if (nearest)
        usage_error("unknown command '%s'; did you mean 'traceconv %s'?", printable(typed).text,
                    nearest);
    else
        say_commands(typed);
    return true;
}
