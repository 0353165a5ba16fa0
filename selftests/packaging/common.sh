# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the tests in this folder. They print TAP, and need "make tool".

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
export LC_ALL=C.UTF-8
number=0

[ -x "$TOP/kwitness" ] || { echo "kwitness: run 'make tool' first" >&2 && exit 1; }

# expect TITLE WANTED GOT
expect() {
	if [ "$2" = "$3" ]; then
		echo "ok $((++number)) $1"
	else
		printf 'wanted: %s\ngot:    %s\n' "$2" "$3" | sed 's/^/# /'
		echo "not ok $((++number)) $1"
	fi
}

# expect_all TITLE WANTED GOT: both are lists, and an empty WANTED would prove nothing.
expect_all() {
	expect "$1" '' "$(grep -vxF -e "${3:-nothing}" <<<"${2:-(nothing was looked for)}")"
}

# skip TITLE REASON
skip() {
	echo "ok $((++number)) $1 # SKIP $2"
}

commands_in_help() {
	"$TOP/kwitness" --help | sed -n 's/^  kwitness \([a-z]*\) .*/\1/p' | sort -u
}

# options_in_help [COMMAND]: those of its examples too, but not of the commands that they trace.
options_in_help() {
	"$TOP/kwitness" "$@" --help | sed 's/ -- .*//' | options_in_text
}

options_in_text() {
	grep -oP '(?<![\w-])(-[a-zA-Z]\b|--[a-z][a-z-]*)' | sort -u
}
