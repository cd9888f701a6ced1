#include "recorder/thread_names.h"

static bool is_news(const tc_opener *opener, const tc_thread_name *name)
{
    return name->text[0] != '\0' && strcmp(name->text, opener->name.text) != 0;
}

static void learn(tc_opener *opener, tc_thread_name name)
{
    if (!is_news(opener, &name))
        return;
    opener->name = name;
    opener->has_unsent_name = true;
}

tc_opener tc_calling_opener(void)
{
    tc_opener opener = {.tid = tc_calling_thread_id()};
    learn(&opener, tc_calling_thread_name());
    return opener;
}

void tc_opener_glance(tc_opener *opener)
{
    if (!opener->tid)
        return;
    const tc_thread_name name = tc_calling_thread_name();
    if (is_news(opener, &name) && opener->tid == tc_calling_thread_id())
        learn(opener, name);
}

void tc_opener_look_up(tc_opener *opener)
{
    if (opener->tid)
        learn(opener, tc_name_of_thread(opener->tid));
}

void tc_opener_send_name(tc_opener *opener, traceconv_recording *recording)
{
    if (!opener->has_unsent_name ||
        tc_table_find(&recording->named_threads, tc_word_key(opener->tid)))
        return;
    const tc_naming naming = {.of_thread = true,
                              .pid = recording->pid,
                              .tid = opener->tid,
                              .text = tc_text_bytes(opener->name.text)};
    uint64_t record[TC_THREAD_NAMING_WORDS + sizeof opener->name.text / TC_WORD];
    tc_put_naming(&(traceconv_cursor){.next = record}, &naming);
    opener->has_unsent_name = !tc_destination_append_all(
        recording->destination, (tc_words){record, tc_naming_words(&naming)});
}

bool tc_note_given_name(traceconv_recording *recording, uint64_t tid)
{
    return tc_table_get(&recording->named_threads, tc_word_key(tid)) != NULL;
}

void tc_forget_given_name(traceconv_recording *recording, uint64_t tid)
{
    void *entry = tc_table_find(&recording->named_threads, tc_word_key(tid));
    if (entry)
        tc_table_remove(&recording->named_threads, entry);
}
