/* pprof's profiles, and the weights and frames of Perfetto's samples. */
#include "tests/support/packets.h"
#include "tests/support/profiles.h"

#define STRINGS "6'' 6'objects' 6'count' 6'space' 6'bytes' 6'f' 6'g' 6'a.go' 6'/bin/a' 6'thread' "
#define TYPES "1{1:1 2:2} 1{1:3 2:4} "
#define PLACES                                                                                     \
    "3{1:7 5:8} 4{1:1 2:7 4{1:2 2:20 3:4} 4{1:1 2:10}} 4{1:2 2:7 3:255} 5{1:1 2:5 4:7} 5{1:2 "     \
    "3:6} "
#define FRAMES "f@a.go:10</bin/a>;g@:20:4</bin/a>!"

static void expect_proto(const char *fields, size_t cut, const char *samples, const char *findings)
{
    tc_buffer profile = {0};
    tc_append_proto(&profile, "%s", fields);
    profile.size -= cut;
    tc_expect_profile(tc_buffer_bytes(&profile), samples, findings);
    tc_buffer_free(&profile);
}

Test(pprof_input, fields_come_in_any_order_and_lists_packed_or_not)
{
    const char *read = "- 0xff</bin/a>;" FRAMES " space/bytes=64 objects/count=2\n";
    expect_proto(TYPES "2{1<0102> 2<0240>} " PLACES STRINGS, 0, read, "");
    expect_proto("9:5 " STRINGS PLACES "2{2:2 1:1 1:2 2:64 3{1:4 3:32}} " TYPES "13:1 99:1", 0,
                 read, "");
}

Test(pprof_input, the_default_type_is_the_one_that_is_named)
{
    expect_proto(TYPES "14:1 2{1:1 2:2 2:64 3{1:9 2:5} 3{1:5 2:5}} " PLACES STRINGS, 0,
                 "- " FRAMES " objects/count=2 space/bytes=64\n", "skipped_profile=1");
}

Test(pprof_input, labels_name_the_process_and_thread)
{
    tc_buffer profile = {0};
    tc_outcome got = {0};
    tc_append_proto(
        &profile,
        TYPES "2{1:2 2:2 2:64 3{1:9 2:5} 3{1:10 2:6}} 2{1:2 2:1 2:8 3{1:9 3:5}} " PLACES STRINGS
              "6'process'");
    tc_try_converting(&got, &profile, (tc_trial){.to = "folded"});
    cr_expect_str_eq((const char *)got.output.data, "0xff 8\ng;f;0xff 64\n");
    tc_buffer_free(&profile);
    tc_outcome_free(&got);
}

Test(pprof_input, what_is_not_defined_gets_a_placeholder)
{
    expect_proto("1{1:77} 2{1:9 1:3 2:1} 4{1:3 4{1:8}} 4<ff> " STRINGS, 0,
                 "- <function 8>;<location 9> value/=1\n", "broken_stack=4");
}

Test(pprof_input, a_broken_sample_is_left_out)
{
    expect_proto(TYPES "2{1:1 2:5} 2{1:1 2:1 2:2} 2{1<80> 2:1 2:2} " PLACES STRINGS, 0,
                 "- " FRAMES " space/bytes=2 objects/count=1\n", "bad_sample=2");
}

Test(pprof_input, what_comes_before_a_cut_or_garbage_is_kept)
{
    const char *read = "- " FRAMES " samples/count=3\n";
    expect_proto(STRINGS PLACES "2{1:1 2:3} 2{1:1 2:4}", 2, read, "cut_record=1");
    expect_proto(STRINGS PLACES "2{1:1 2:3} 2:1 2{1:1 2:4}", 0, read, "unparsed=1");
}

#define SAMPLE(fields) "1{8:1 135{1{2:10 3:11} 5{1{1'f' 2'a.c' 3:7}} " fields "}} "
#define READ "1 10/11 f@a.c:7"

Test(perfetto_samples, weights_are_described_in_place_by_iid_or_by_default)
{
    expect_proto(SAMPLE("9{2'alloc' 3:4 5:1024} 11:2 12{2'wall' 3:1} 12{4'a/b'} 14<0506> 14:7"), 0,
                 READ " alloc/bytes=2048 wall/nanoseconds=5 weight/a_b=6\n", "skipped_profile=1");
    expect_proto("1{13:1 12{50{1:1 2'cycles' 3:2}}} " SAMPLE("10:1 11:9 13<02> 14:3"), 0,
                 READ " cycles/count=9 weight/count=3\n", "unresolved=1");
    expect_proto(
        "1{13:1 59{100{2{2'wall' 3:1} 3{2'misses'}}}} " SAMPLE("11:9 14:3") "1{13:1} " SAMPLE(""),
        0, READ " wall/nanoseconds=9 misses/count=3\n" READ "\n", "");
    expect_proto(SAMPLE("9{5:4} 11:4611686018427387904"), 0,
                 READ " weight/count=9223372036854775807\n", "rounded_weight=1");
}

Test(perfetto_samples, a_task_may_be_interned_or_only_a_thread)
{
    expect_proto("1{13:1 8:1 12{48{1:1 2:5 3:6}} 135{2:1 5{1{1'f'}}}} 1{8:2 135{1{3:6}}}", 0,
                 "1 5/6 f\n2 6/6 \n", "");
}

Test(perfetto_samples, one_that_the_profiler_skipped_is_none)
{
    expect_proto("1{8:1 66{2:10 3:11 18:1}} 1{8:2 66{2:10 3:11}}", 0, "2 10/11 \n",
                 "skipped_profile=1");
}

Test(perfetto_samples, frames_keep_their_module_file_and_line)
{
    expect_proto("1{13:1 8:1 12{5{1:1 2'f'} 17{1:1 2'lib'} 17{1:2 2'c.so'} 18{1:1 2'a.c'} "
                 "19{1:1 7:1 7:2} 6{1:1 2:1 3:1 5:1 6:9} 7{1:1 2:1}} 66{2:10 3:11 4:1}}",
                 0, "1 10/11 f@a.c:9</lib/c.so>\n", "");
}
