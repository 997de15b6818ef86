#compdef nodbar
# Completion of nodbar in zsh. Source it after compinit, or save it as _nodbar on fpath.
_nodbar() {
	local line
	local -a found
	for line in ${(f)"$(nodbar __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
		if [[ $line == :files ]]; then
			compset -P '--*='
			_files
			return
		fi
		line=${line//\\/\\\\}
		found+=("${${line//:/\\:}/$'\t'/:}")
	done
	_describe nodbar found
}
if [[ $funcstack[1] == _nodbar ]]; then
	_nodbar "$@"
else
	compdef _nodbar nodbar
fi
