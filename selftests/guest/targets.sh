# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What each target is made of. Sourced by the other scripts in this folder.

HARNESS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=$(cd "$HARNESS/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/kwitness
PATH=$PATH:/usr/sbin:/sbin

# The exit status of "fetch kernel" when the archive does not serve a target.
NOT_SERVED=4

# Debian 13's static libdw lacks some of its own objects, and cannot be linked.
SYSROOT_SUITE=bookworm
SYSROOT_PACKAGES=(libelf-dev libdw-dev libbpf-dev libcapstone-dev libiberty-dev zlib1g-dev liblzma-dev
	libbz2-dev libzstd-dev libjson-c-dev
	strace libunwind8 liblzma5 python3.11-minimal libpython3.11-minimal libexpat1 zlib1g)

say() {
	echo "kwitness: $*" >&2
}

die() {
	say "$@"
	exit 1
}

host_suite() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# Sets ARCH, KARCH (the kernel's name), DEBARCH, FLAVOUR, TRIPLET, QEMU and IMAGE (in a built tree).
select_arch() {
	ARCH=$1
	case $ARCH in
	x86_64)
		KARCH=x86 DEBARCH=amd64 FLAVOUR=amd64 TRIPLET=x86_64-linux-gnu
		QEMU=qemu-system-x86_64 QEMU_PACKAGE=qemu-system-x86 IMAGE=arch/x86/boot/bzImage
		;;
	arm64)
		KARCH=arm64 DEBARCH=arm64 FLAVOUR=arm64 TRIPLET=aarch64-linux-gnu
		QEMU=qemu-system-aarch64 QEMU_PACKAGE=qemu-system-arm IMAGE=arch/arm64/boot/Image
		;;
	ppc64le)
		KARCH=powerpc DEBARCH=ppc64el FLAVOUR=powerpc64le TRIPLET=powerpc64le-linux-gnu
		QEMU=qemu-system-ppc64 QEMU_PACKAGE=qemu-system-ppc IMAGE=vmlinux
		;;
	# The module does not run on these three: they only take what "kwitness define" prints.
	armhf)
		KARCH=arm DEBARCH=armhf FLAVOUR=armmp TRIPLET=arm-linux-gnueabihf
		QEMU=qemu-system-arm QEMU_PACKAGE=qemu-system-arm
		;;
	i386)
		KARCH=x86 DEBARCH=i386 FLAVOUR=686-pae TRIPLET=i686-linux-gnu
		QEMU=qemu-system-i386 QEMU_PACKAGE=qemu-system-x86
		;;
	s390x)
		KARCH=s390 DEBARCH=s390x FLAVOUR=s390x TRIPLET=s390x-linux-gnu
		QEMU=qemu-system-s390x QEMU_PACKAGE=qemu-system-misc
		;;
	*) die "unknown architecture '$ARCH': choose x86_64, arm64 or ppc64le" ;;
	esac
	# A cached one with other packages will not do.
	SYSROOT=$CACHE/sysroot/$SYSROOT_SUITE-$ARCH-$(cksum <<<"${SYSROOT_PACKAGES[*]}" | cut -d " " -f 1)
}

# As select_arch, and sets TARGET, SERIES, SUITE (the Debian release that built
# the kernel), META (the suffix of its metapackages) and KERNEL (its folder).
# A kernel that is built here has FRAGMENTS (its options), KERNEL_CC and OBJECTS, and no META.
select_target() {
	TARGET=$1
	select_arch "${TARGET%%-*}"
	SERIES=${TARGET#*-}
	FRAGMENTS=() KERNEL_CC='' KERNEL=$CACHE/kernel/$TARGET
	case $SERIES in
	6.1) SUITE=bookworm META=$FLAVOUR ;;
	6.12) SUITE=bookworm META=6.12-$FLAVOUR ;;
	latest) SUITE=trixie META=$FLAVOUR ;;
	6.1-rt) SUITE=bookworm META=rt-$FLAVOUR ;;
	6.12-rt) SUITE=bookworm META=6.12-rt-$FLAVOUR ;;
	6.12-16k | 6.12-64k) SUITE=bookworm META=6.12-$FLAVOUR-${SERIES#*-} ;;
	debug) select_own_kernel x86_64 '' features checkers ;;
	lean) select_own_kernel x86_64 clang lean ;;
	ubuntu) select_own_kernel 'x86_64 arm64' '' features ubuntu "ubuntu-$ARCH" ;;
	tree) select_users_kernel ;;
	*) die "unknown target '$TARGET': choose $ARCH-6.1, $ARCH-6.12 or $ARCH-latest" ;;
	esac
}

# select_own_kernel ARCHITECTURES COMPILER FRAGMENT...
select_own_kernel() {
	local name

	[[ " $1 " = *" $ARCH "* ]] || die "the $SERIES kernel is only built for ${1/ / and }"
	SUITE=$(host_suite) META='' KERNEL_CC=$2 OBJECTS=$CACHE/objects/$TARGET
	for name in guest "$ARCH" "${@:3}"; do
		FRAGMENTS+=("$HARNESS/configs/$name.config")
	done
	# A cached one with other options will not do.
	KERNEL+=-$(grep -h '^CONFIG_' "${FRAGMENTS[@]}" | cksum | cut -d " " -f 1)
}

# The one that was built in KERNEL_TREE.
select_users_kernel() {
	local stamp

	OBJECTS=$(realpath "${KERNEL_TREE:?names no kernel for $TARGET}")
	stamp=$(stat -c '%n %y' "$OBJECTS/$IMAGE" 2>/dev/null) ||
		die "$OBJECTS has no $IMAGE: build the kernel and its modules first"
	SUITE=$(host_suite) META='' KERNEL+=-$(cksum <<<"$stamp" | cut -d " " -f 1)
	# GCC's version begins with the name that it was called by.
	KERNEL_CC=$(sed -n 's/^CONFIG_CC_VERSION_TEXT="\([^ ]*\) .*/\1/p' "$OBJECTS/.config")
	! grep -qx CONFIG_CC_IS_CLANG=y "$OBJECTS/.config" || KERNEL_CC=clang
}

target_of_tree() {
	case $(grep -sxE 'CONFIG_(X86_64|ARM64|PPC64)=y' "$KERNEL_TREE/.config") in
	*X86_64*) echo x86_64-tree ;;
	*ARM64*) echo arm64-tree ;;
	*PPC64*) echo ppc64le-tree ;;
	*) die "KERNEL_TREE=$KERNEL_TREE has no .config for x86_64, arm64 or ppc64le" ;;
	esac
}

# Needs select_target.
is_built_here() {
	[ ${#FRAGMENTS[@]} -gt 0 ]
}

ALL_TARGETS=({x86_64,arm64,ppc64le}-{6.12,6.1,latest})
UBUNTU_TARGETS=({x86_64,arm64}-ubuntu)
FLAVOUR_TARGETS=(x86_64-6.12-rt arm64-6.12-16k)
TRACEFS_TARGETS=({armhf,i386,s390x}-6.1)
# Debian lists it, and does not always serve it.
OPTIONAL_TARGETS=(ppc64le-latest)

# Needs select_arch.
is_native() {
	[ "$DEBARCH" = "$(dpkg --print-architecture)" ]
}

# Needs select_arch.
has_module() {
	[[ " ${TRACEFS_TARGETS[*]}" != *" $ARCH-"* ]]
}

# The one that needs no cross compiler and no other release's tools.
default_target() {
	local arch series=6.12

	[ "$(host_suite)" = bookworm ] || series=latest
	for arch in arm64 ppc64le x86_64; do
		select_arch "$arch"
		! is_native || break
	done
	[ "$arch" != ppc64le ] || series=6.12
	echo "$arch-$series"
}
