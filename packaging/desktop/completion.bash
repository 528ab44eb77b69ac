# shellcheck shell=bash
# Completion for bash, and for zsh after bashcompinit. It reads --help, and so knows the plugins too.

_latentlens() {
    local word=${COMP_WORDS[COMP_CWORD]} last=${COMP_WORDS[COMP_CWORD - 1]} help offers=
    if ((COMP_CWORD == 1)); then
        offers=$("$1" --help 2>/dev/null | sed -nE '/^Verbs:/I,$ s/^  ([a-z][a-z0-9-]*) .*/\1/p')
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            offers=$(grep -oE '^ {2,12}--[a-z][a-z0-9-]*' <<<"$help")
        elif [[ $last =~ ^--[a-z0-9-]+$ ]]; then
            offers=$(sed -nE "/^ {2,12}$last /,/^( {2,12}-|\$)/p" <<<"$help" | sed -E '1!{/^ {2,12}-/d}' | tr -s ' \n' ' ' |
                sed -nE 's/.*Choices: ([a-z0-9, -]+)\..*/\1/p' | tr -d ,)
        fi
    fi
    # shellcheck disable=SC2207  # zsh has no mapfile, and no offer holds a space
    COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _latentlens latentlens
