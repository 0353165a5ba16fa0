# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Works on Debian's kernel source. Sourced after targets.sh; needs select_arch and KERNEL_CC.

# kernel_make OBJECTS [MAKE ARGUMENT...]
kernel_make() {
	local objects=$1 source
	shift

	source=$("$HARNESS/fetch" linux)
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make -s -C "$source" "O=$objects" "ARCH=$KARCH" \
		"CROSS_COMPILE=$TRIPLET-" ${KERNEL_CC:+"CC=$KERNEL_CC"} "$@"
}

# configure_kernel OBJECTS FRAGMENT...: what no fragment asks for is off.
configure_kernel() {
	local objects=$1 refused
	shift

	cat "$@" >"$objects/wanted"
	kernel_make "$objects" "KCONFIG_ALLCONFIG=$objects/wanted" allnoconfig
	# Kconfig drops an option without a word, if it lacks what it depends on.
	refused=$(grep '^CONFIG_' "$objects/wanted" | grep -vxFf "$objects/.config") || return 0
	die "the kernel did not take these options:" "${refused//$'\n'/ }"
}

# install_kernel OBJECTS FOLDER: lays it out as an unpacked Debian kernel is.
install_kernel() {
	local objects=$1 into=$2 release

	release=$(cat "$objects/include/config/kernel.release")
	echo "$release" >"$into/release"
	cp "$objects/$IMAGE" "$into/image"
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make -s -C "$objects" "ARCH=$KARCH" \
		"CROSS_COMPILE=$TRIPLET-" ${KERNEL_CC:+"CC=$KERNEL_CC"} "INSTALL_MOD_PATH=$into/usr" \
		INSTALL_MOD_STRIP=1 modules_install
	rm -f "$into/usr/lib/modules/$release"/{build,source}
}

# install_headers OBJECTS FOLDER: a copy, since the objects change with the next set of options.
install_headers() {
	# shellcheck disable=SC2016
	kernel_make "$1" run-command \
		KBUILD_RUN_COMMAND='CC=$(HOSTCC) $(srctree)/scripts/package/install-extmod-build'" $2"
	# A module's BTF builds on that of vmlinux.
	cp "$1/.config" "$1/vmlinux" "$2/"
}
