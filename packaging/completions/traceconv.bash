# bash completion for traceconv. It works with or without the bash-completion package.

# _traceconv_offer COMPGEN-ARGUMENTS...
_traceconv_offer() {
    local match
    while IFS= read -r match; do
        COMPREPLY+=("$match")
    done < <(compgen "$@")
}

_traceconv() {
    local current=${COMP_WORDS[COMP_CWORD]} formats='fxt json perfetto folded svg jsonl parquet pprof speedscope'
    local flags='--sort --stream --no-rebase --repair --strict --json --no-args --quiet --help --version'
    flags+=' --timeline --vs --samples --no-browser'
    local word index awaiting='' command='' options_ended=''
    COMPREPLY=()

    # bash splits "--to=json" into three words.
    for ((index = 1; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ -n $awaiting ]]; then
            [[ $word == = ]] || awaiting=''
            continue
        fi
        case $word in
        --) options_ended=yes && break ;;
        -o | -j) awaiting=$word ;;
        --*) [[ " $flags " == *" $word "* ]] || awaiting=$word ;;
        -?*) ;;
        *) command=${command:-$word} ;;
        esac
    done
    [[ -z $awaiting || $current != = ]] || current=''

    local options='--from --tick-rate --strict --jobs --quiet --help --version --columns --pair'
    local selecting='--memory --begin --end --min-duration --max-depth --no-args'
    selecting+=' --for --slowest --inside --name-by --samples --weight'
    for word in pid tid thread category name; do selecting+=" --$word --exclude-$word"; done
    case $command in
    check) options+=' --json --timeline --memory' ;;
    dump) options+=' --output' ;;
    stats) options+=" $selecting --json --top --only --rate" ;;
    slowest) options+=" $selecting --json --top --only" ;;
    diff) options+=" $selecting --json --top --only --output --vs --metric --fail-above --min-change" ;;
    open) options+=" $selecting --sort --align --shift --viewer --no-browser --port --timeout" ;;
    split) options+=" $selecting --output --to --no-rebase --sort --every --size" ;;
    *) options+=" $selecting --output --to --no-rebase --sort --stream --repair --align --shift --table" ;;
    esac

    # Where nothing is offered, `-o default` has bash complete a file's name.
    case $awaiting in
    --to)
        for word in $formats; do
            _traceconv_offer -W "$word $word.gz $word.zst" -- "$current"
        done
        ;;
    --from) _traceconv_offer -W 'fxt json perfetto log xctrace probes ftrace perf cpuprofile pprof folded speedscope' -- "$current" ;;
    --align) _traceconv_offer -W 'start none' -- "$current" ;;
    --table) _traceconv_offer -W 'slices counters instants flows samples sched' -- "$current" ;;
    --viewer) _traceconv_offer -W 'perfetto magic-trace speedscope' -- "$current" ;;
    --metric) _traceconv_offer -W 'self total count p50 p99' -- "$current" ;;
    -o | --output | --shift) ;;
    -*) compopt +o default 2>/dev/null ;;
    '')
        if [[ -n $options_ended ]]; then
            return 0
        elif [[ $current == -* ]]; then
            _traceconv_offer -W "$options" -- "$current"
        elif [[ -z $command ]]; then
            _traceconv_offer -W "open check dump stats slowest diff split $formats" -- "$current"
            if ((${#COMPREPLY[@]} > 0)); then
                compopt -o filenames 2>/dev/null
                _traceconv_offer -f -- "$current"
            fi
        fi
        ;;
    esac
    return 0
}

complete -o default -F _traceconv traceconv
