# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for kwitness. It needs the bash-completion package, and no root.
# The commands and options come from the tool's --help.

# _kwitness_help [COMMAND]: asks the tool that is being completed, whose path is in $tool.
_kwitness_help() {
	"$tool" ${1:+"$1"} --help 2>/dev/null
}

# _kwitness_options [COMMAND]: a line for each spelling of an option, with the name of its argument.
_kwitness_options() {
	_kwitness_help "$1" | awk -F '  +' '/^  -/ {
		count = split($2, word, /,? /)
		long = word[1] ~ /^--/ ? 1 : 2
		for (i = 1; i <= long; i++)
			print word[i], (count > long ? word[count] : "")
	}'
}

# _kwitness_argument OPTIONS OPTION: prints the name of its argument, and fails if it has none.
_kwitness_argument() {
	local option argument

	while read -r option argument; do
		[[ $option = "$2" && -n $argument ]] && echo "$argument" && return
	done <<<"$1"
	return 1
}

# Adds the lines of its input that begin with $cur. Unlike compgen -W, it expands nothing.
_kwitness_offer() {
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(
		typed=$cur LC_ALL=C awk 'index($0, ENVIRON["typed"]) == 1 && !seen[$0]++')
}

_kwitness_offer_words() {
	_kwitness_offer < <(tr -s ' \t' '\n' <<<"$*")
}

_kwitness_offer_units() {
	local number=${cur%%[!0-9]*}

	[ -z "$number" ] || _kwitness_offer_words "${@/#/$number}"
}

_kwitness_offer_cgroups() {
	local mount=/sys/fs/cgroup

	[[ $cur != "$mount"* ]] || mount=
	_kwitness_offer < <(compgen -d -S / -- "$mount${cur:-/}" | cut -c "$((${#mount} + 1))-")
}

# _kwitness_value OPTION ARGUMENT: what --help calls the argument says what to offer.
_kwitness_value() {
	case "$1 $2" in
	*' FILE') _filedir ;;
	*' DIR') _filedir -d ;;
	*' PID'*)
		_kwitness_offer < <(cd /proc && compgen -P "${cur%"${cur##*[!0-9]}"}" -G '[0-9]*')
		;;
	*' TIME') _kwitness_offer_units us ms s m ;;
	*' SIZE') _kwitness_offer_units K M ;;
	*'|'*) _kwitness_offer_words "${2//|/ }" ;;
	'--comm '*) _kwitness_offer < <(cat /proc/[0-9]*/comm 2>/dev/null) ;;
	'--cgroup '*) _kwitness_offer_cgroups ;;
	esac
}

# _kwitness_symbols TEXT: the lines of kallsyms that hold it. Only addresses are kept from users.
_kwitness_symbols() {
	LC_ALL=C grep -F -e "$1" /proc/kallsyms 2>/dev/null
}

# _kwitness_functions SCOPE MODULES: those whose third field, "[NAME]" or nothing, matches.
_kwitness_functions() {
	_kwitness_symbols " ${cur#"$1"}" | scope=$1 modules=$2 LC_ALL=C awk '
		$2 ~ /^[tTwW]$/ && $4 ~ ENVIRON["modules"] && $4 !~ /^\[(bpf|__builtin__)/ &&
		$3 ~ /^[A-Za-z_]/ && $3 !~ /^__(pfx|cfi)_/ {
			sub(/\..*/, "", $3)
			print ENVIRON["scope"] $3
		}'
}

_kwitness_modules() {
	cut -d ' ' -f 1 /proc/modules 2>/dev/null
}

# Groups are only in tracefs, which is usually closed to users.
_kwitness_tracepoints() {
	_kwitness_symbols ' __traceiter_' | sed -n 's/.* __traceiter_\(\w*\).*/tracepoint:\1/p'
	[[ $cur = tracepoint:*:* ]] || return 0
	sed 's/^/tracepoint:/' /sys/kernel/tracing/available_events 2>/dev/null
}

_kwitness_system_calls() {
	local wrapper

	case $(uname -m) in
	x86_64) wrapper=__x64_ ;;
	aarch64) wrapper=__arm64_ ;;
	*) wrapper= ;;
	esac
	_kwitness_symbols " ${wrapper}sys_" |
		sed -E -n "s/^\S+ [TW] ${wrapper}sys_(\w+)$/syscall:\1/p" |
		sed -E '/:ni_syscall$/d; s/:new([lf]?stat|uname)$/:\1/'
}

# Only the tool knows how to find a library, and C++ names.
_kwitness_program_functions() {
	local scope=${cur%%:*}

	"$tool" list --json "${scope/#\~\//$HOME/}:${cur#*:}*" 2>/dev/null |
		scope=$scope awk -F '"' '$4 == "function" && $8 ~ /^[A-Za-z0-9_:.]+$/ {
			print ENVIRON["scope"] ":" $8
		}'
}

_kwitness_targets() {
	local scope=${cur%:*}

	case $cur in
	tracepoint:*) _kwitness_tracepoints ;;
	syscall:*) _kwitness_system_calls ;;
	usdt:*) ;;
	profile:*) echo profile:99hz ;;
	kernel:*) _kwitness_functions kernel: '^$' ;;
	module:*:*) _kwitness_functions "$scope:" "^.${scope//*[^A-Za-z0-9_]/}.\$" ;;
	module:*)
		_kwitness_modules | sed 's/.*/module:&:/'
		_kwitness_functions module: .
		;;
	*:*)
		if _kwitness_modules | grep -qxF -e "$scope"; then
			_kwitness_functions "$scope:" "^.$scope.\$"
		else
			_kwitness_program_functions
		fi
		;;
	*/* | .*)
		local file

		compgen -f -- "$cur" | while IFS= read -r file; do
			[ -d "${file/#\~\//$HOME/}" ] && echo "$file/" || echo "$file:"
		done
		;;
	*)
		printf '%s:\n' kernel module profile syscall tracepoint usdt
		_kwitness_modules | sed 's/$/:/'
		_kwitness_functions '' ''
		;;
	esac
}

# Outside quotes, bash replaces only what follows the last colon.
_kwitness_trim_replies() {
	local before=${cur%"${cur##*:}"}

	[[ $COMP_WORDBREAKS != *:* || -z $before ]] || COMPREPLY=("${COMPREPLY[@]#"$before"}")
}

# Hands what follows -- to that command's own completion, which counts words as bash split them.
_kwitness_traced_command() {
	local i

	for ((i = 1; i < COMP_CWORD; i++)); do
		[ "${COMP_WORDS[i]}" != -- ] || break
	done
	_command_offset $((i + 1))
}

_kwitness() {
	local cur prev words cword tool options command='' option='' quote='' i

	_init_completion -n := || return
	tool=${words[0]/#\~\//$HOME/}
	options=$(_kwitness_options)
	for ((i = 1; i < cword; i++)); do
		if [ "${words[i]}" = -- ]; then
			_kwitness_traced_command
			return
		elif _kwitness_argument "$options" "${words[i]}" >/dev/null; then
			i=$((i + 1))
		elif [[ -z $command && ${words[i]} != -* && ${words[i]} != help ]]; then
			command=${words[i]}
		elif [[ $command = run && ${words[i]} != -* ]]; then
			# A recipe takes the options of the command that it stands for.
			command=$("$tool" run "${words[i]}" --show 2>/dev/null | cut -d ' ' -f 2)
		fi
	done

	if [[ $cur = --*=* ]]; then
		option=${cur%%=*} cur=${cur#*=}
	elif _kwitness_argument "$options" "$prev" >/dev/null; then
		option=$prev
	fi
	if [[ $cur = [\'\"]* ]]; then
		quote=${cur:0:1} cur=${cur:1}
	fi

	[ -z "$command" ] || options=$(_kwitness_options "$command")
	if [ -n "$option" ]; then
		_kwitness_value "$option" "$(_kwitness_argument "$options" "$option")"
	elif [[ $cur = -* && -z $command ]]; then
		_kwitness_offer_words -h --help -V --version
	elif [[ $cur = -* ]]; then
		_kwitness_offer_words -h --help "$(cut -d ' ' -f 1 <<<"$options")"
	else
		case $command in
		'')
			_kwitness_offer_words help version \
				"$(_kwitness_help | sed -n 's/^  kwitness \([a-z]*\) .*/\1/p')"
			;;
		report) _filedir ;;
		run) _kwitness_offer_words "$("$tool" run | cut -d ' ' -f 1)" ;;
		trace | stat | record | list | define)
			# After a space come values, which are not completed.
			[[ $cur = *' '* ]] || _kwitness_offer < <(_kwitness_targets)
			;;
		esac
	fi

	if [[ ${#COMPREPLY[@]} = 1 && ${COMPREPLY[0]} = *[:/] ]]; then
		compopt -o nospace
	fi
	[ -n "$quote" ] || _kwitness_trim_replies
}

complete -F _kwitness kwitness
