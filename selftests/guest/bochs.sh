# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Boots under Bochs, as QEMU does not enforce indirect branch tracking. Needs select_target.

# make_disc FOLDER KERNEL-OPTIONS
make_disc() {
	local disc=$1/disc

	mkdir "$disc"
	cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$1/initramfs" "$disc/"
	cp "$KERNEL/image" "$disc/image"
	printf 'default guest\nlabel guest\nlinux image\ninitrd initramfs\nappend %s\n' "$2" >"$disc/isolinux.cfg"
	xorriso -report_about SORRY -as mkisofs -o "$1/disc.iso" -b isolinux.bin -no-emul-boot \
		-boot-load-size 4 -boot-info-table "$disc" 2>"$1/xorriso.log" || die "$(cat "$1/xorriso.log")"
}

# run_bochs FOLDER KERNEL-OPTIONS: boots FOLDER/initramfs, and prints the console.
run_bochs() {
	local folder=$1 emulator

	# After a panic Bochs would boot again; told to power off, it ends.
	make_disc "$folder" "${2/panic=-1/panic=0}"
	# ips is about what it really manages, or a wait beside a busy task would take long.
	cat >"$folder/bochsrc" <<-END
		cpu: model=tigerlake, count=1, ips=40000000, reset_on_triple_fault=0
		megs: 1024
		clock: sync=none
		ata0-master: type=cdrom, path=$folder/disc.iso, status=inserted
		boot: cdrom
		com1: enabled=1, mode=file, dev=$folder/console
		display_library: term
		sound: driver=dummy
		log: $folder/bochs.log
		panic: action=fatal
		info: action=ignore
		error: action=ignore
	END
	# Debian's build starts in its debugger.
	printf 'continue\nquit\n' >"$folder/commands"
	touch "$folder/console"
	TERM=vt100 timeout --foreground -s KILL "${TIMEOUT:-1800}" \
		bochs -q -f "$folder/bochsrc" -rc "$folder/commands" </dev/null >"$folder/screen" 2>&1 &
	emulator=$!
	tail -n +1 -f --pid=$emulator "$folder/console" |
		while IFS= read -r line; do
			echo "$line"
			[[ $line != *'end Kernel panic'* ]] || pkill -KILL -P $emulator
		done
	wait $emulator || true
}
