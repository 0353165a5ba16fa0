# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs tests in guests, and counts the results in their logs. Sourced after guest/targets.sh, by
# a script that sets LOGS and defines run_target.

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

build_target() {
	local target=$1 log=$LOGS/$1.log status=0

	"$HARNESS/fetch" kernel "$target" >/dev/null 2> >(tee -a "$log" | grep '^kwitness:' >&2) || status=$?
	if [ $status = "$NOT_SERVED" ] && [[ " ${OPTIONAL_TARGETS[*]} " = *" $target "* ]]; then
		echo "ok 0 all # SKIP the Debian archive does not serve this kernel" >>"$log"
		return 1
	fi
	step "$log" "fetching the kernel" test $status = 0 || return 1
	# Without it, the tests that need it say so.
	[ "$target" != $WITH_VMLINUX ] || "$HARNESS/fetch" debug "$target" >/dev/null || true
	step "$log" "building" make TARGET="$target" WERROR=1 KBUILD_FLAGS='W=1 KCFLAGS=-Werror' selftests &&
		step "$log" "building without warnings" test -z "$(grep -i 'warning:' "$log")"
}

# The runner puts "# " before a program's results, and adds a line for the whole program.
results() {
	sed -nE '/^ok [0-9]+ selftests: .*[^P]$/d; s/^(# )?((not )?ok) [0-9]+ /\2 /p' "$1"
}

report() {
	local name=$1 log=$LOGS/$1.log all

	[ -n "$(results "$log")" ] || echo "not ok 0 no test ran" >>"$log"
	all=$(results "$log")
	if grep -q '^not ok' <<<"$all"; then
		grep -vE '^(# )*(ok | +RUN | +OK |TAP|1\.\.|Starting|PASSED|Totals|timeout set|selftests:)' "$log" | tail -n 60 | sed "s/^/$name| /"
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
test_in_guests() {
	local target slots=${GUESTS:-$(nproc)}

	for target; do
		while [ "$(jobs -pr | wc -l)" -ge "$slots" ]; do
			wait -n || true
		done
		say "testing $target"
		if build_target "$target"; then
			(run_target "$target" && report "$target") &
		else
			report "$target"
		fi
	done
	wait
}
