#compdef traceconv

local -a formats=(fxt json perfetto folded svg jsonl parquet pprof speedscope)
local -a output_formats=($formats ${^formats}.{gz,zst})

# The first operand, if it is already there, decides which options apply.
local command index
for ((index = 2; index < CURRENT; index++)); do
    case $words[index] in
    --) break ;;
    --sort | --stream | --no-rebase | --repair | --strict | --json | --no-args | --quiet | --*=*) ;;
    --timeline | --vs | --no-browser) ;;
    -o | -j | --*) ((index++)) ;;
    -?*) ;;
    *) command=$words[index] && break ;;
    esac
done

local -a output=(
    '(-o --output)'{-o+,--output=}'[where to write; its extension picks the format]:output:_files'
)
local -a specs=(
    '--from=[the input format]:format:(fxt json perfetto log xctrace probes ftrace perf cpuprofile pprof folded speedscope)'
    '--columns=[the fields of a line of probes]:fields, such as time,pid,tid,probe: '
    '*--pair=[make slices of two probes]:START=END: '
    '--tick-rate=[ticks a second, for a trace that states none]:rate, such as 24MHz: '
    '--strict[fail on any damage or quirk]'
    '(-j --jobs)'{-j+,--jobs=}'[threads to use]:number of threads: '
    '(-q --quiet)'{-q,--quiet}'[report only errors and damage]'
    '(- : *)'{-h,--help}'[show the help]'
    '(- : *)'{-V,--version}'[show the version]'
)
local -a writing=(
    $output
    "--to=[the output format]:format:($output_formats)"
    '--no-rebase[keep JSON times as they are, however large]'
)
local memory='--memory=[what sorting may hold before it spills]:size, such as 512M: '
local -a selecting=(
    $memory
    '--begin=[start this long after the earliest event]:time, such as 1.5s: '
    '--end=[stop this long after the earliest event]:time, such as 2s: '
    '--for=[the length of the window]:time, such as 100ms: '
    '*--slowest=[keep the longest such slice, its inside and its parents]:glob: '
    '*--inside=[keep such slices and all beneath them]:glob: '
    '--samples[use samples, not slices; or draw a flame chart]'
    '--weight=[what samples weigh]:name, such as cpu or alloc_space: '
    '*--name-by=[add the value of an argument to each name]:argument: '
    '*--'{pid,tid,thread,category,name}'=[keep what matches]:glob: '
    '*--exclude-'{pid,tid,thread,category,name}'=[leave out what matches]:glob: '
    '--min-duration=[leave out shorter slices]:time, such as 10us: '
    '--max-depth=[keep the outer levels of slices]:number of levels: '
    '--no-args[leave out arguments]'
)
local sort='--sort[order and pair events instead of copying them]'
local -a merging=(
    '--align=[how to align merged inputs]:alignment:(start none)'
    '*--shift=[move an input in time]:FILE=T:_files'
)
local json='--json[print the results as JSON]'
local -a answering=(
    $selecting $json
    '--top=[rows in each list]:number of rows: '
    '*--only=[show these names, and leave the trace whole]:glob: '
)
case $command in
check) specs+=($json $memory '--timeline[also check how slices and flows pair up]') ;;
dump) specs+=($output) ;;
stats) specs+=($answering '--rate=[sum a numeric argument, and give its rate]:argument: ') ;;
slowest) specs+=($answering) ;;
diff)
    specs+=(
        $answering $output
        '--vs[the runs that follow are from after the change]'
        '--metric=[what to compare]:metric:(self total count p50 p99)'
        '--fail-above=[give status 4 if a name got that much worse]:percentage, such as 10%%: '
        '--min-change=[ignore smaller changes]:time, such as 1ms: '
    )
    ;;
open)
    specs+=(
        $selecting $sort $merging
        '--viewer=[a viewer or its URL]:viewer:(perfetto magic-trace speedscope)'
        '--no-browser[print the URL of the local page instead]'
        '--port=[listen on this port]:port: '
        '--timeout=[how long to wait for the browser]:time, such as 1h: '
    )
    ;;
split)
    specs+=(
        $writing $selecting $sort
        '--every=[the length of each piece]:time, such as 100ms: '
        '--size=[the largest size of a piece]:size, such as 200M: '
    )
    ;;
*)
    specs+=(
        $writing $selecting $sort $merging
        '--stream[write JSON in input order, without sorting]'
        '--repair[write a clean trace instead of a copy]'
        '--table=[for .parquet and .jsonl]:table:(slices counters instants flows samples sched)'
    )
    ;;
esac

local curcontext=$curcontext state state_descr line
local -A opt_args
_arguments -C -s -S $specs '1: :->first' '*:file:_files' && return
[[ $state == first ]] && _alternative \
    'commands:command:((check\:"validate traces" dump\:"print one line a record"
        slowest\:"list the longest slices" diff\:"compare runs" open\:"show in the browser"
        stats\:"show where the time goes" split\:"write pieces that each open alone"))' \
    "formats:output format:($formats)" \
    'files:trace:_files'
