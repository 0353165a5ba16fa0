# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The emulated machine of each target. Sourced after targets.sh.

KERNEL_TROUBLE='WARNING: (CPU|[^ ]+:[0-9]+|possible|suspicious|inconsistent)|cut here|BUG:|Oops|Call [Tt]race:|detected stall|invoked oom-killer|UBSAN:|suspected memory leak|leak detector disabled'

# Sets qemu, the start of its command line, and console. Needs select_target.
choose_machine() {
	local emulate machine memory=${MEMORY:-2G} cpus=2

	case $ARCH in
	x86_64)
		machine=q35 console=ttyS0
		# With parallel CPUs, QEMU 7.2 breaks the patching of running code.
		emulate=(-cpu 'max,la57=off' -accel 'tcg,thread=single')
		;;
	arm64)
		machine=virt,gic-version=max console=ttyAMA0
		emulate=(-cpu 'max,pauth-impdef=on')
		;;
	ppc64le)
		machine=pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off
		console=hvc0
		emulate=(-cpu power9)
		;;
	armhf)
		# With a second CPU, it hangs while it boots.
		machine=virt,highmem=off console=ttyAMA0 memory=512M cpus=1
		emulate=(-cpu cortex-a15)
		;;
	i386)
		machine=q35 console=ttyS0 memory=512M
		emulate=(-cpu coreduo -accel 'tcg,thread=single')
		;;
	s390x)
		machine=s390-ccw-virtio console=ttysclp0
		emulate=(-cpu max -accel 'tcg,thread=single')
		;;
	esac
	qemu=("$QEMU" -nodefaults -nic none -display none -no-reboot -m "$memory" -smp "$cpus"
		-chardev 'stdio,id=console,signal=off' -serial chardev:console)
	# Only on request: some virtual machines have a /dev/kvm on which no guest boots.
	if [ "${KVM:-0}" != 0 ] && is_native; then
		qemu+=(-M "$machine" -accel kvm -cpu host)
	else
		qemu+=(-M "$machine" "${emulate[@]}")
	fi
}

DRIVERS_OF_9P=(virtio_pci 9pnet_virtio 9p)

# copy_drivers ROOT RELEASE FOLDER NAME...: FOLDER/order lists them as they must be loaded.
copy_drivers() {
	local module name

	touch "$3/order"
	[ $# -gt 3 ] || return 0
	modprobe -C /dev/null -d "$1" -S "$2" --show-depends -a "${@:4}" |
		sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r module; do
			name=$(basename "${module%.ko*}").ko
			case $module in
			*.zst) zstd -qdc "$module" ;;
			*.gz) gzip -dc "$module" ;;
			*) xz -dcf "$module" ;;
			esac >"$3/$name"
			echo "$name" >>"$3/order"
		done
}
