/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/kwitness with nothing but the ABI's header. */
#ifndef KW_DEVICE_H
#define KW_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/kwitness.h"

#define TEST_RING_SIZE (256 << 10)

/* Sets the size, and returns 0 or an errno. */
int send_request(int device, unsigned long command, struct kwitness_request *request, size_t size);
#define SEND(device, command, argument) \
	send_request(device, KWITNESS_IOC_##command, &(argument)->request, sizeof(*(argument)))

#define EXPECT_REFUSAL(device, command, argument, err, why, where) do {		\
	EXPECT_EQ(err, SEND(device, command, argument));			\
	EXPECT_EQ(KWITNESS_REASON_##why, (argument)->request.reason);		\
	EXPECT_EQ(where, (argument)->request.index);				\
} while (0)

/* The rest give up on any error. */
int open_device(void);

/* A session that traces this process, which is kept on one CPU. */
struct session {
	int device;
	struct kwitness_setup setup;
	struct kwitness_ring *ring;
};

struct session open_session(void);
void close_session(struct session *session);
void start_session(const struct session *session);
void stop_session(const struct session *session);
struct kwitness_counts counts_of(const struct session *session, uint32_t id);

struct kwitness_info module_info(void);
bool has_wrappers(void);
/* The hook of a probe from probe_on(). */
enum kwitness_hook expected_hook(void);

/* A call probe on a function of the fixture's that takes only registers, with no program yet. */
struct kwitness_probe probe_on(const char *function);
/* One on kwf_count(), with these operations for its entry. */
struct kwitness_probe probe_with(const struct kwitness_op *ops, __u32 nr_ops, __u32 nr_slots);

/* Where that part of the running test is in its file. */
uint64_t offset_in_program(const void *code);

#define OP(name, ...) { .code = KWITNESS_OP_##name, __VA_ARGS__ }
#define CONSTANT(slot, value) OP(CONST, .dst = (slot), .imm = (__u64)(value))

/* Appends a probe for each instruction after the first, leaving @gap bytes out after each. */
void add_offsets(const char *function, uint64_t gap, const char **words, size_t *count);

/* Consumes the next record, or returns NULL. */
const struct kwitness_record *next_record(const struct session *session);
uint8_t status_of(const struct kwitness_record *record, unsigned int slot);

/* The DWARF numbers, and the names, of the first argument's register and the result's. */
#if defined(__x86_64__)
enum { ARGUMENT_REGISTER = 5, RESULT_REGISTER = 0 };
#define REGISTER_NAMES "di", "ax", "ip", "sp"
#define FP_RESULT "%xmm0"
#elif defined(__aarch64__)
enum { ARGUMENT_REGISTER = 0, RESULT_REGISTER = 0 };
#define REGISTER_NAMES "x0", "x0", "pc", "sp"
#define FP_RESULT "%d0"
#else
enum { ARGUMENT_REGISTER = 3, RESULT_REGISTER = 3 };
#define REGISTER_NAMES "r3", "r3", "nip", "r1"
#define FP_RESULT "%f1"
#endif

#endif
