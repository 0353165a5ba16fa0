# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs commands in ROOT, a copy of the Debian root: natively, or in a guest that boots it.
# Sourced after machine.sh. Both ways have no network, and take RELEASE as the running kernel.

# The drivers that a guest needs. With all the rest, each depmod in it would take minutes.
KEPT_DRIVERS=(virtio 9p netfs fscache)

# new_root FOLDER: sets ROOT and RELEASE.
new_root() {
	local kept

	ROOT=$1
	rm -rf --one-file-system "$ROOT"
	cp -a --reflink=auto "$("$HARNESS/debian-root")" "$ROOT"
	RELEASE=$(newest_release)
	find "$ROOT/usr/lib/modules" -name '*.ko*' |
		grep -vF "${KEPT_DRIVERS[@]/#/-e/}" | xargs -d '\n' rm
	{
		echo 'path-exclude=/*lib/modules/*.ko*'
		for kept in "${KEPT_DRIVERS[@]}"; do
			echo "path-include=/*lib/modules/*/$kept*"
		done
	} >"$ROOT/etc/dpkg/dpkg.cfg.d/few-drivers"
	depmod -b "$ROOT" "$RELEASE"
	echo guest >"$ROOT/etc/hostname"
	echo '127.0.0.1 localhost guest' >"$ROOT/etc/hosts"
	echo 'APT::Get::Assume-Yes "true";' >"$ROOT/etc/apt/apt.conf.d/yes"
	# Only what a package depends on may make it work.
	echo 'APT::Install-Recommends "false";' >>"$ROOT/etc/apt/apt.conf.d/yes"
}

newest_release() {
	find "$ROOT/boot" -name 'vmlinuz-*' | sed 's/.*vmlinuz-//' | sort -V | tail -n 1
}

# Root there keeps only its rights over files and users: without CAP_SYS_MODULE, nothing that it
# runs can load a module into this machine's kernel.
sandbox() {
	local capability options=()

	for capability in CHOWN DAC_OVERRIDE FOWNER FSETID SETGID SETUID; do
		options+=(--cap-add "CAP_$capability")
	done
	cat >"$ROOT/tmp/uname" <<-END
		#!/bin/sh
		/tmp/real-uname "\$@" | sed 's/$(uname -r)/$RELEASE/'
	END
	chmod 755 "$ROOT/tmp/uname"
	cp "$ROOT/usr/bin/uname" "$ROOT/tmp/real-uname"
	bwrap --bind "$ROOT" / --ro-bind "$ROOT/tmp/uname" /usr/bin/uname --dev /dev --proc /proc \
		--ro-bind /proc/sys /proc/sys --unshare-net --unshare-pid --unshare-ipc \
		--die-with-parent --cap-drop ALL "${options[@]}" --chdir /home/user \
		env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
		"$@" </dev/null
}

# as_root COMMAND
as_root() {
	sandbox HOME=/root bash -euc "$1"
}

# as_user COMMAND
as_user() {
	sandbox HOME=/home/user setpriv --reuid user --regid user --clear-groups \
		--inh-caps -all bash -euc "$1"
}

# in_guest COMMAND: as the user, who has sudo. Fails if it does, or the kernel warns or dies.
in_guest() {
	local initramfs=$ROOT.initramfs qemu console

	rm -rf "$initramfs" "$ROOT/tmp/status"
	mkdir -p "$initramfs"/{bin,drivers}
	cp "$KERNEL/usr/bin/busybox" "$initramfs/bin/"
	cp "$HARNESS/install-init" "$initramfs/init"
	copy_drivers "$ROOT" "$RELEASE" "$initramfs/drivers" "${DRIVERS_OF_9P[@]}"
	(cd "$initramfs" && find . | cpio --quiet -o -H newc -R 0:0) >"$initramfs.cpio"
	printf 'set -euxo pipefail\n%s\n' "$1" >"$ROOT/tmp/command"

	choose_machine
	timeout --foreground "${TIMEOUT:-1200}" "${qemu[@]}" -initrd "$initramfs.cpio" \
		-kernel "$ROOT/boot/vmlinuz-$RELEASE" \
		-virtfs "local,mount_tag=root,path=${ROOT//,/,,},security_model=passthrough" \
		-append "console=$console quiet loglevel=3 panic=-1 oops=panic" </dev/null |
		sed -u 's/\r$//' || true
	[ -s "$ROOT/tmp/status" ] || die "the guest crashed or ran out of time"
	! grep -E -A 30 "$KERNEL_TROUBLE" "$ROOT/tmp/dmesg" || die "the kernel warned"
	return "$(cat "$ROOT/tmp/status")"
}
