# Completion of nodbar in bash 3.2 and later.
_nodbar() {
	local line
	COMPREPLY=()
	while IFS= read -r line; do
		if [[ $line == :files ]]; then
			compopt -o default 2>/dev/null
		else
			line=${line%%$'\t'*}
			COMPREPLY+=("${line#--*=}")
		fi
	done < <(nodbar __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _nodbar nodbar
