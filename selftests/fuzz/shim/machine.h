/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up machine, on which the module's own verifier and interpreter run programs. */
#ifndef KW_SHIM_MACHINE_H
#define KW_SHIM_MACHINE_H

#include <stdbool.h>

#include "uapi/kwitness.h"

struct machine_job {
	const struct kwitness_op *ops;
	__u32 nr_entry_ops, nr_return_ops, nr_slots;
	bool has_return;
	/* Chooses the registers, the memory, and the kind of hook. */
	__u64 seed;
	/* An end runs as a call does, with this record of its start. */
	enum kwitness_role role;
	const struct kwitness_record *start;
};

extern const struct machine_limits {
	__u32 ops, slots, record_size, keys;
} machine_limits;

/*
 * Returns the verifier's refusal, or else runs the program, and aborts if it breaks a promise.
 * The caller frees *@record, which is NULL if the call was refused or filtered.
 */
enum kwitness_reason machine_run(const struct machine_job *job, struct kwitness_record **record);

#endif
