# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs tests in guests, and counts the results in their logs. Sourced after guest/targets.sh, by
# a script that sets LOGS and defines start_jobs, which is given each target that has been built.

shopt -s extglob

# DWARF for the whole kernel is a large download, so only the kernel with no
# BTF gets it. Other targets use it if "guest/fetch debug" has been run for them.
WITH_VMLINUX=ppc64le-6.1

clear_logs() {
	rm -rf "$LOGS"
	mkdir -p "$LOGS"
}

# A step that is no test of its own counts as one, if it fails.
step() {
	local log=$1 title=$2
	shift 2

	"$@" >>"$log" 2>&1 || { echo "not ok 0 $title" >>"$log" && return 1; }
}

# build_target TARGET [GOAL]: the goal is the tests, unless another is named.
build_target() {
	local target=$1 goal=${2:-selftests} log=$LOGS/$1.log status=0

	"$HARNESS/fetch" kernel "$target" >/dev/null 2> >(tee -a "$log" | grep '^kwitness:' >&2) || status=$?
	if [ $status = "$NOT_SERVED" ] && [[ " ${OPTIONAL_TARGETS[*]} " = *" $target "* ]]; then
		echo "ok 0 all # SKIP the Debian archive does not serve this kernel" >>"$log"
		return 1
	fi
	step "$log" "fetching the kernel" test $status = 0 || return 1
	[[ $target != "$WITH_VMLINUX" || $goal != selftests ]] ||
		step "$log" "fetching its DWARF" "$HARNESS/fetch" debug "$target" || true
	step "$log" "building" make TARGET="$target" WERROR=1 KBUILD_FLAGS='W=1 KCFLAGS=-Werror' "$goal" &&
		step "$log" "building without warnings" test -z "$(grep -i 'warning:' "$log")"
}

# The runner puts "# " before a program's results, and adds a line for the whole program.
results() {
	sed -nE '/^ok [0-9]+ selftests: .*[^P]$/d; s/^(# )?((not )?ok) [0-9]+ /\2 /p' "$1"
}

# is_expected LOG-NAME TEST REASON
is_expected() {
	local where tests reason

	while IFS='|' read -r where tests reason; do
		# shellcheck disable=SC2053
		[[ $1 != @(${where// /|}) || $2 != @(${tests// /|}) || $3 != ${reason# } ]] || return 0
	done < <(grep '^[^#]' "$TOP/selftests/expected-skips")
	return 1
}

refuse_unexpected_skips() {
	local name=$1 log=$LOGS/$1.log all line test reason

	all=$(results "$log")
	while read -r line; do
		test=${line#ok } test=${test%% # SKIP*} reason=${line#* # SKIP} reason=${reason# }
		is_expected "${name%%+*}" "$test" "$reason" ||
			echo "not ok 0 selftests/expected-skips does not allow the skip of $test" >>"$log"
	done < <(grep '^ok .* # SKIP' <<<"$all")
}

report() {
	local name=$1 log=$LOGS/$1.log all

	[ -n "$(results "$log")" ] || echo "not ok 0 no test ran" >>"$log"
	refuse_unexpected_skips "$name"
	all=$(results "$log")
	if grep -q '^not ok' <<<"$all"; then
		grep -vE '^(# )*(ok | +RUN | +OK |TAP|1\.\.|Starting|PASSED|Totals|timeout set|overriding|selftests:)' "$log" |
			grep -B 40 -E '^(# )?not ok' | tail -n 80 | sed "s/^/$name| /"
	fi
	sed -n "/^not ok\\|# SKIP/s/^/$name: /p" <<<"$all"
	echo "$name: $(count <<<"$all")"
}

count() {
	awk '/^not ok/ { failed++; next } /# SKIP/ { skipped++; next } { passed++ }
	     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }'
}

finish() {
	local total log

	total=$(for log in "$LOGS"/*.log; do results "$log"; done | count)
	say "the whole output is in $LOGS"
	echo "$total"
	[[ $total = *' 0 failed'* ]]
}

# Guests mostly keep one CPU busy.
await_free_cpu() {
	while [ "$(jobs -pr | wc -l)" -ge "${GUESTS:-$(nproc)}" ]; do
		wait -n || true
	done
}

# start_job NAME COMMAND...: it writes to the log of that name, which is in $log.
start_job() {
	local log=$LOGS/$1.log

	await_free_cpu
	("${@:2}" || true; report "$1") &
}

test_in_guests() {
	local target

	for target; do
		await_free_cpu
		say "testing $target"
		if build_target "$target"; then
			start_jobs "$target"
		else
			report "$target"
		fi
	done
	wait
}
