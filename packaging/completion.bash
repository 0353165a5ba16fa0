# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for kwitness. It needs the bash-completion package, and no root.

# _kwitness_options COMMAND
_kwitness_options() {
	local debug='--vmlinux --debug-dir'
	local filters='-p --pid --comm --if --slower --errors'
	local tracing="$filters -f --file -a --all --cgroup -o --output
		--string-size --time --buffer --max-calls --hook $debug"
	local calls='--kstack --ustack --stack-size --regs --count'

	echo -h --help
	case $1 in
	'') echo -V --version ;;
	trace) echo "$tracing $calls --json --tree" ;;
	record) echo "$tracing $calls" ;;
	stat) echo "$tracing --json --format --by --of --interval" ;;
	report) echo "$filters --count --format --json --tree -o --output" ;;
	list) echo "-f --file --json -p --pid $debug" ;;
	define) echo "-f --file --format $debug" ;;
	check) echo "$debug" ;;
	esac
}

_kwitness_takes_value() {
	case $1 in
	-[fop] | --pid | --output | --comm | --cgroup | --if | --slower | --by | --of | --format) ;;
	--time | --interval | --count | --buffer | --max-calls | --string-size | --stack-size) ;;
	--file | --hook | --vmlinux | --debug-dir) ;;
	*) return 1 ;;
	esac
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

# _kwitness_value COMMAND OPTION
_kwitness_value() {
	case $2 in
	-f | --file | -o | --output | --vmlinux) _filedir ;;
	--debug-dir) _filedir -d ;;
	-p | --pid)
		_kwitness_offer < <(cd /proc && compgen -P "${cur%"${cur##*[!0-9]}"}" -G '[0-9]*')
		;;
	--comm) _kwitness_offer < <(cat /proc/[0-9]*/comm 2>/dev/null) ;;
	--cgroup) _kwitness_offer_cgroups ;;
	--hook) _kwitness_offer_words auto kprobe ;;
	--time | --interval | --slower) _kwitness_offer_units us ms s m ;;
	--buffer | --string-size | --stack-size) _kwitness_offer_units K M ;;
	--format)
		case $1 in
		stat) _kwitness_offer_words text json prometheus ;;
		report) _kwitness_offer_words text json chrome folded flamegraph ;;
		define) _kwitness_offer_words tracefs debugfs ;;
		esac
		;;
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

# _kwitness_program_functions TOOL: only the tool knows how to find a library, and C++ names.
_kwitness_program_functions() {
	local scope=${cur%%:*}

	"${1/#\~\//$HOME/}" list --json "${scope/#\~\//$HOME/}:${cur#*:}*" 2>/dev/null |
		scope=$scope awk -F '"' '$4 == "function" && $8 ~ /^[A-Za-z0-9_:.]+$/ {
			print ENVIRON["scope"] ":" $8
		}'
}

# _kwitness_targets TOOL
_kwitness_targets() {
	local scope=${cur%:*}

	case $cur in
	tracepoint:*) _kwitness_tracepoints ;;
	syscall:*) _kwitness_system_calls ;;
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
			_kwitness_program_functions "$1"
		fi
		;;
	*/* | .*)
		local file

		compgen -f -- "$cur" | while IFS= read -r file; do
			[ -d "${file/#\~\//$HOME/}" ] && echo "$file/" || echo "$file:"
		done
		;;
	*)
		printf '%s:\n' kernel module syscall tracepoint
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
	local cur prev words cword command='' option='' quote='' i

	_init_completion -n := || return
	for ((i = 1; i < cword; i++)); do
		if [ "${words[i]}" = -- ]; then
			_kwitness_traced_command
			return
		elif _kwitness_takes_value "${words[i]}"; then
			i=$((i + 1))
		elif [[ -z $command && ${words[i]} != -* && ${words[i]} != help ]]; then
			command=${words[i]}
		fi
	done

	if [[ $cur = --*=* ]]; then
		option=${cur%%=*} cur=${cur#*=}
	elif _kwitness_takes_value "$prev"; then
		option=$prev
	fi
	if [[ $cur = [\'\"]* ]]; then
		quote=${cur:0:1} cur=${cur:1}
	fi

	if [ -n "$option" ]; then
		_kwitness_value "$command" "$option"
	elif [[ $cur = -* ]]; then
		_kwitness_offer_words "$(_kwitness_options "$command")"
	else
		case $command in
		'') _kwitness_offer_words trace stat record report list define check help version ;;
		report) _filedir ;;
		trace | stat | record | list | define)
			# After a space come values, which are not completed.
			[[ $cur = *' '* ]] || _kwitness_offer < <(_kwitness_targets "${words[0]}")
			;;
		esac
	fi

	if [[ ${#COMPREPLY[@]} = 1 && ${COMPREPLY[0]} = *[:/] ]]; then
		compopt -o nospace
	fi
	[ -n "$quote" ] || _kwitness_trim_replies
}

complete -F _kwitness kwitness
