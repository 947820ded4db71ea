# Completes goffload's own options and commands from its help, and the rest as clang does.
_goffload() {
  local typed=${COMP_LINE:0:COMP_POINT} words='' option choices
  typed=${typed##* } # bash splits a word at "=", and completes only what follows

  if [[ $typed == -* ]]; then
    while IFS== read -r option choices; do
      [[ $typed == *=* ]] || words+=" $option="
      [[ $typed == "$option="* ]] && words+=" $(tr '|' '\n' <<<"$choices" | sed -n "/^[a-z]*\$/s/^/$option=/p")"
    done < <("$1" help | grep -o -- '^ *--goffload-[^ ]*' | tr -d ' ')
    option=${typed%%=*}
    [[ $typed == *=* ]] && option+== || option=''
    words+=" $("$1" "--autocomplete=$typed" 2>/dev/null | cut -f1 | sed "s/^./$option&/")"
  elif ((COMP_CWORD == 1)); then
    words=$("$1" help | sed -n '/^COMMANDS:/,/^$/s/^ \+\([a-z]\+\).*/\1/p')
  fi

  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
  [[ $typed == *=* ]] && COMPREPLY=("${COMPREPLY[@]#*=}")
  [[ $typed == -* ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
  [[ $typed == -* ]] || compopt -o filenames 2>/dev/null
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _goffload goffload goffload++
