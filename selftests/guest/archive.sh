# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Downloads from the Debian archive, for any release and architecture. apt runs
# on a state of its own: it needs no root and leaves the system alone.

# The mirror that this machine uses for the archive labelled $1.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Label: $1" | sort -u | head -n 1
}

# open_archive SUITE DEBARCH: the functions below then work on that archive.
open_archive() {
	local suite=$1 arch=$2 main security
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[ -n "$main" ] || die "apt knows no Debian mirror: run 'apt-get update' first"
	# Some kernels are only there, and a minimal system may not list it.
	security=${security:-${main%/}-security}
	APT_STATE=$CACHE/apt/$suite-$arch
	mkdir -p "$APT_STATE/lists/partial" "$APT_STATE/cache/archives/partial"
	{
		echo "deb $key $main $suite main"
		echo "deb $key $security $suite-security main"
		[ "$suite" != trixie ] || echo "deb $key $main $suite-backports main"
	} >"$APT_STATE/sources.list"
	APT_OPTIONS=(-qq "-oAPT::Architecture=$arch" "-oAPT::Architectures=$arch"
		"-oDir::State::Lists=$APT_STATE/lists" "-oDir::Cache=$APT_STATE/cache"
		"-oDir::Etc::SourceList=$APT_STATE/sources.list" -oDir::Etc::SourceParts=/dev/null
		-oDir::State::status=/dev/null -oDebug::NoLocking=true -oAcquire::Retries=3
		-oAcquire::Languages=none "-oAPT::Sandbox::User=$(id -un)")
	if [ -z "$(find "$APT_STATE" -maxdepth 1 -name updated -mmin -60)" ]; then
		apt-get "${APT_OPTIONS[@]}" update --error-on=any
		touch "$APT_STATE/updated"
	fi
}

# The names that package $1 (NAME or NAME/SUITE) depends on, one a line.
depends_of() {
	apt-cache "${APT_OPTIONS[@]}" --no-all-versions show "$1" |
		sed -n 's/^Depends: //p' | tr ',' '\n' | sed 's/^ *//; s/[ :].*//'
}

extract_debs() {
	local from=$1 into=$2 deb

	for deb in "$from"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --no-same-owner --keep-directory-symlink -C "$into"
		rm "$deb"
	done
}

# unpack DIR PACKAGE...
unpack() {
	local into=$1
	shift
	mkdir -p "$into/debs"
	(cd "$into/debs" && apt-get "${APT_OPTIONS[@]}" download "$@") || return "$NOT_SERVED"
	extract_debs "$into/debs" "$into"
	rmdir "$into/debs"
}

# unpack_with_dependencies DIR PACKAGE...
unpack_with_dependencies() {
	local into=$1
	shift
	apt-get "${APT_OPTIONS[@]}" clean
	apt-get "${APT_OPTIONS[@]}" install -y --download-only --no-install-recommends "$@" >/dev/null
	extract_debs "$APT_STATE/cache/archives" "$into"
}
