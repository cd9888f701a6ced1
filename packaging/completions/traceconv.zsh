#compdef traceconv

local -a formats=(fxt json perfetto)
local -a output_formats=($formats ${^formats}.{gz,zst})

# The first operand, if it is already there, decides which options apply.
local command index
for ((index = 2; index < CURRENT; index++)); do
    case $words[index] in
    --) break ;;
    -o | --output | --to | --from | --tick-rate | -j | --jobs | --memory) ((index++)) ;;
    -?*) ;;
    *) command=$words[index] && break ;;
    esac
done

local -a output=(
    '(-o --output)'{-o+,--output=}'[where to write; its extension picks the format]:output:_files'
)
local -a specs=(
    '--from=[the input format]:format:(fxt)'
    '--tick-rate=[ticks a second, for a trace that states none]:rate, such as 24MHz: '
    '--strict[fail on any damage or quirk]'
    '(-j --jobs)'{-j+,--jobs=}'[threads to use]:number of threads: '
    '(-q --quiet)'{-q,--quiet}'[report only errors and damage]'
    '(- : *)'{-h,--help}'[show the help]'
    '(- : *)'{-V,--version}'[show the version]'
)
case $command in
check) specs+=('--json[print the results as JSON]') ;;
dump) specs+=($output) ;;
*)
    specs+=(
        $output
        "--to=[the output format]:format:($output_formats)"
        '--sort[write events in time order]'
        '--no-rebase[keep JSON times as they are, however large]'
        '--repair[write clean FXT instead of an exact copy]'
        '--memory=[what sorting may hold before it spills]:size, such as 512M: '
    )
    ;;
esac

local curcontext=$curcontext state state_descr line
local -A opt_args
_arguments -C -s -S $specs '1: :->first' '*:file:_files' && return
[[ $state == first ]] && _alternative \
    'commands:command:((check\:"validate traces" dump\:"print one line a record"))' \
    "formats:output format:($formats)" \
    'files:trace:_files'
